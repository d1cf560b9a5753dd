#include "image/box_filter.h"

#include "core/compiler.h"

#include <string.h>

/* The loops below are inlined with constants, so that the compiler unrolls and vectorises each. */
#define CALL_SPECIALISED(function, box, row)           \
    do {                                               \
        uint32_t side = (box)->side;                   \
        if ((box)->channels == 1)                      \
            side == 2   ? function(box, row, 1, 2)     \
            : side == 4 ? function(box, row, 1, 4)     \
                        : function(box, row, 1, side); \
        else if ((box)->channels == 3)                 \
            side == 2   ? function(box, row, 3, 2)     \
            : side == 4 ? function(box, row, 3, 4)     \
                        : function(box, row, 3, side); \
        else                                           \
            side == 2   ? function(box, row, 4, 2)     \
            : side == 4 ? function(box, row, 4, 4)     \
                        : function(box, row, 4, side); \
    } while (0)

/* Converts a row of sRGB colour to linear light, and adds it to the sums. There is one sum for each output
   sample. */
static ALWAYS_INLINE void add_colors(const box *box, const uint8_t *restrict row, size_t channels,
                                     size_t side) {
    const uint32_t *restrict linear = box->linear;
    uint32_t *restrict sums = box->sums;
    for (size_t x = 0, width = box->width; x < width; x++, row += side * channels) {
        UNROLL(4)
        for (size_t c = 0; c < channels; c++) {
            uint32_t sum = 0;
            UNROLL(4)
            for (size_t i = 0; i < side; i++)
                sum += c < 3 ? linear[row[i * channels + c]] : row[i * channels + c];
            sums[x * channels + c] += sum;
        }
    }
}

static ALWAYS_INLINE void emit_colors(const box *box, uint8_t *restrict row, size_t channels, size_t side) {
    const uint32_t *restrict sums = box->sums, shift = 2 * bits_lowest(side);
    const uint8_t *restrict encoded = box->encoded;
    for (size_t x = 0, width = box->width; x < width; x++, sums += channels, row += 4) {
        for (size_t c = 0; c < 3; c++)
            row[c] = encoded[((sums[channels > 1 ? c : 0] >> shift) + 2) / 4];
        row[3] = (uint8_t)(channels == 4 ? (sums[3] + side * side / 2) >> shift : UINT8_MAX);
    }
    memset(box->sums, 0, box->width * channels * sizeof(uint32_t));
}

/* Writes one row of averaged data. The sums are already vertical, and this adds them horizontally. Ties round
   to even, so that mips do not drift upward. */
static ALWAYS_INLINE void emit_data(const box *box, uint8_t *restrict row, size_t channels, size_t side) {
    const uint16_t *restrict sums = box->sums;
    const size_t width = box->width, stored = channels > 1 ? 4 : 1, shift = 2 * (size_t)bits_lowest(side);
    for (size_t x = 0; x < width; x++) {
        UNROLL(4)
        for (size_t c = 0; c < stored; c++) {
            const size_t count = c < channels ? side : 0;
            uint16_t sum = 0;
            UNROLL(4)
            for (size_t i = 0; i < count; i++)
                sum = (uint16_t)(sum + sums[(x * side + i) * channels + c]);
            sum = (uint16_t)(sum + side * side / 2 - 1 + (sum >> shift & 1));
            row[x * stored + c] = (uint8_t)(c < channels ? sum >> shift : UINT8_MAX);
        }
    }
    memset(box->sums, 0, width * side * channels * sizeof(uint16_t));
}

static ALWAYS_INLINE void emit_deep_data(const box *box, void *row, size_t channels, size_t side) {
    const uint16_t *restrict sums = box->sums;
    uint16_t *restrict to = row;
    const size_t width = box->width, shift = 2 * (size_t)bits_lowest(side);
    for (size_t x = 0; x < width; x++) {
        UNROLL(4)
        for (size_t c = 0; c < 4; c++) {
            const size_t count = c < channels ? side : 0;
            uint16_t sum = 0;
            UNROLL(4)
            for (size_t i = 0; i < count; i++)
                sum = (uint16_t)(sum + sums[(x * side + i) * channels + c]);
            /* This multiplies the mean by 257, within 16 bits. */
            to[4 * x + c] = (uint16_t)(c < channels ? (sum << (8 - shift)) + (sum >> shift) : UINT16_MAX);
        }
    }
    memset(box->sums, 0, width * side * channels * sizeof(uint16_t));
}

static ALWAYS_INLINE void add_row(const box *box, const uint8_t *restrict row) {
    uint16_t *restrict sums = box->sums;
    if (box->linear) {
        CALL_SPECIALISED(add_colors, box, row);
        return;
    }
    for (size_t i = 0, count = (size_t)box->width * box->side * box->channels; i < count; i++)
        sums[i] = (uint16_t)(sums[i] + row[i]);
}

static ALWAYS_INLINE void emit_row(const box *box, uint8_t *row) {
    if (box->linear)
        CALL_SPECIALISED(emit_colors, box, row);
    else if (box->is_deep)
        CALL_SPECIALISED(emit_deep_data, box, row);
    else
        CALL_SPECIALISED(emit_data, box, row);
}

TARGET_AVX2 static void add_row_avx2(const box *box, const uint8_t *row) {
    add_row(box, row);
}

TARGET_AVX2 static void emit_row_avx2(const box *box, uint8_t *row) {
    emit_row(box, row);
}

void box_halve_deep(const image *source, const image *out) {
    const uint64_t ones = 0x0001000100010001; /* a word holds a pixel's four channels */
    const size_t width = out->width;
    for (size_t y = 0; y < out->height; y++) {
        const uint16_t *upper = (const uint16_t *)source->pixels + 16 * y * width, *lower = upper + 8 * width;
        uint16_t *to = (uint16_t *)out->pixels + 4 * y * width;
        for (size_t x = 0; x < width; x++) {
            uint64_t pixels[4], high = 0, low = 2 * ones;
            memcpy(pixels, upper + 8 * x, 2 * sizeof *pixels);
            memcpy(pixels + 2, lower + 8 * x, 2 * sizeof *pixels);
            /* The two lowest bits are summed separately, so that no channel overflows. */
            for (size_t i = 0; i < 4; i++) {
                high += pixels[i] >> 2 & 0x3FFF * ones;
                low += pixels[i] & 3 * ones;
            }
            const uint64_t mean = high + (low >> 2 & 3 * ones);
            memcpy(to + 4 * x, &mean, sizeof mean);
        }
    }
}

void box_add_row(const box *box, const uint8_t *row) {
    if (box->use_avx2)
        add_row_avx2(box, row);
    else
        add_row(box, row);
}

void box_emit_row(const box *box, uint8_t *row) {
    if (box->use_avx2)
        emit_row_avx2(box, row);
    else
        emit_row(box, row);
}

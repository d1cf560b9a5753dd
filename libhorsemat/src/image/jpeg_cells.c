#include "image/jpeg_cells.h"

#include "core/compiler.h"

#include <math.h>
#include <string.h>

enum {
    GROUP = JPEG_SPARE_MCUS,        /* the number of MCUs in a vector */
    RUN_CELLS = JPEG_RUN_SLOTS / 4, /* the most cells in a run: at half scale, with no chroma or padding */
    UNIT = JPEG_COEFFICIENT_UNIT,
};

/* Averaging in linear light gives a brighter result than averaging sRGB values, by about CURVE_BEND *
   variance / (mean + CURVE_OFFSET). That follows from the curve's second derivative. */
#define CURVE_BEND 0.7f
#define CURVE_OFFSET 14

/* Corrections are rounded to this fraction of an 8-bit step, so that their sum does not depend on its
   order. */
enum { CORRECTION_STEPS = 16 };

/* Only a damaged file has a larger variance. Such a variance is ignored, so that corrections fit in an
   int32_t. */
#define MAX_VARIANCE 1e6f

typedef int16_t shorts VECTOR(2 * GROUP);
typedef int32_t ints VECTOR(4 * GROUP);
typedef float floats VECTOR(4 * GROUP);

/* Holds one number for each cell of a run, ordered by group, then row, then column, then MCU. */
typedef union plane {
    floats cells[RUN_CELLS / GROUP];
    float values[RUN_CELLS];
} plane;

typedef struct planes {
    plane means[3], variances[3]; /* by component; means are centred on 0, and variances are within a cell */
    uint32_t pixels[RUN_CELLS];
    int32_t corrections[RUN_CELLS];
} planes;

/* It has spare room for aligning the planes, since the host's memory is not aligned for vectors. */
struct jpeg_planes {
    char storage[sizeof(planes) + sizeof(floats)];
};

const uint8_t JPEG_ZIGZAG[64] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                                 12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                                 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                                 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

/* The mean of each odd frequency over the first half of a block, as to_cells defines it. */
static const float HALF[4] = {0.9061274f, -0.3181896f, 0.2126075f, -0.1802400f};

/* Points to one block of each MCU of a group. */
typedef struct blocks {
    const int16_t *slots;
    size_t stride;
    const float *steps;
    bool use_avx2;
} blocks;

/* Reads eight coefficients of each MCU, as eight vectors of one coefficient. */
static ALWAYS_INLINE void transpose(const int16_t *from, size_t stride, ints out[8]) {
    shorts rows[8];
    for (size_t i = 0; i < 8; i++)
        memcpy(&rows[i], from + i * stride, sizeof *rows);
    for (size_t round = 0; round < 3; round++) {
        const shorts in[8] = {rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7]};
        for (size_t i = 0; i < 4; i++) {
            const shorts a = in[i], b = in[i + 4];
            rows[2 * i] = (shorts){a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]};
            rows[2 * i + 1] = (shorts){a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]};
        }
    }
    for (size_t i = 0; i < 8; i++)
        out[i] = CONVERT_VECTOR(rows[i], ints) * UNIT;
}

#ifdef HAS_X86_INTRINSICS
#include <immintrin.h>

/* Works like transpose, with a third of the shuffles, by moving the coefficients in pairs. */
TARGET_AVX2 static inline void transpose_avx2(const int16_t *from, size_t stride, ints out[8]) {
    __m256i rows[4];
    for (size_t i = 0; i < 4; i++)
        rows[i] = _mm256_loadu2_m128i((const __m128i *)(from + (i + 4) * stride),
                                      (const __m128i *)(from + i * stride));
    const __m256i low[2] = {_mm256_unpacklo_epi32(rows[0], rows[1]), _mm256_unpacklo_epi32(rows[2], rows[3])};
    const __m256i high[2] = {_mm256_unpackhi_epi32(rows[0], rows[1]),
                             _mm256_unpackhi_epi32(rows[2], rows[3])};
    const __m256i pairs[4] = {_mm256_unpacklo_epi64(low[0], low[1]), _mm256_unpackhi_epi64(low[0], low[1]),
                              _mm256_unpacklo_epi64(high[0], high[1]),
                              _mm256_unpackhi_epi64(high[0], high[1])};
    for (size_t i = 0; i < 4; i++) {
        out[2 * i] = (ints)_mm256_slli_epi32(pairs[i], 16);
        out[2 * i + 1] = (ints)pairs[i] & -UNIT;
    }
}
#else
#define transpose_avx2 transpose
#endif

/* Dequantises eight coefficients of each block, starting at zigzag index `first`, and stores them in row
   order. It adds the squares of the AC coefficients to `variance`. */
static ALWAYS_INLINE void read_eight(blocks from, size_t first, floats block[64], floats *variance) {
    ints numbers[8];
    if (from.use_avx2)
        transpose_avx2(from.slots + first, from.stride, numbers);
    else
        transpose(from.slots + first, from.stride, numbers);
    floats sum = {0};
    for (size_t i = 0; i < 8; i++) {
        const floats value = CONVERT_VECTOR(numbers[i], floats) * from.steps[first + i];
        block[JPEG_ZIGZAG[first + i]] = value;
        if (i > 0 || first > 0)
            sum += value * value;
    }
    *variance += sum;
}

/* Computes a downscaling inverse DCT in place: eight frequencies, `pitch` apart, become the means of `count`
   cells. Each factor is the mean over a cell of sqrt(2) cos((2x + 1) frequency pi / 16). The second half
   mirrors the first, with the odd frequencies negated. */
static ALWAYS_INLINE void to_cells(floats *line, size_t pitch, size_t count) {
    const floats mean = line[0], f1 = line[pitch], f2 = line[2 * pitch], f3 = line[3 * pitch],
                 f4 = line[4 * pitch], f5 = line[5 * pitch], f6 = line[6 * pitch], f7 = line[7 * pitch];
    floats even[4] = {mean}, odd[4] = {0};
    if (count == 2) {
        odd[0] = HALF[0] * f1 + HALF[1] * f3 + HALF[2] * f5 + HALF[3] * f7;
    } else if (count == 4) {
        const floats bend = 0.9238795f * f2 - 0.3826834f * f6;
        even[0] = mean + bend;
        even[1] = mean - bend;
        odd[0] = 1.2814577f * f1 + 0.4499881f * f3 - 0.3006724f * f5 - 0.2548978f * f7;
        odd[1] = 0.5307972f * f1 - 1.0863674f * f3 + 0.7258875f * f5 - 0.1055821f * f7;
    } else if (count == 8) {
        const floats outer = 1.3065630f * f2 + 0.5411961f * f6, inner = 0.5411961f * f2 - 1.3065630f * f6;
        even[0] = mean + f4 + outer;
        even[1] = mean - f4 + inner;
        even[2] = mean - f4 - inner;
        even[3] = mean + f4 - outer;
        odd[0] = 1.3870398f * f1 + 1.1758756f * f3 + 0.7856950f * f5 + 0.2758994f * f7;
        odd[1] = 1.1758756f * f1 - 0.2758994f * f3 - 1.3870398f * f5 - 0.7856950f * f7;
        odd[2] = 0.7856950f * f1 - 1.3870398f * f3 + 0.2758994f * f5 + 1.1758756f * f7;
        odd[3] = 0.2758994f * f1 - 0.7856950f * f3 + 1.1758756f * f5 - 1.3870398f * f7;
    }
    for (size_t i = 0; i < count / 2; i++) {
        line[i * pitch] = even[i] + odd[i];
        line[(count - 1 - i) * pitch] = even[i] - odd[i];
    }
}

/* Points to the output cells of a group's blocks, in planes whose rows are `pitch` cells apart. */
typedef struct target {
    floats *means, *variances;
    size_t pitch;
} target;

/* Calls to_cells for `lines` lines that are `gap` apart, with the count as a constant. */
static ALWAYS_INLINE void lines_to_cells(floats *block, size_t lines, size_t gap, size_t pitch,
                                         size_t count) {
    const floats *end = block + lines * gap;
    for (floats *line = block; count == 2 && line < end; line += gap)
        to_cells(line, pitch, 2);
    for (floats *line = block; count == 4 && line < end; line += gap)
        to_cells(line, pitch, 4);
    for (floats *line = block; count == 8 && line < end; line += gap)
        to_cells(line, pitch, 8);
}

/* Downscales the blocks to `across` x `down` cells. It writes variances only for colour. */
static ALWAYS_INLINE void shrink_blocks(blocks from, target to, size_t across, size_t down, bool is_color) {
    floats block[64], variance = {0}, between_cells = {0};
    read_eight(from, 0, block, &variance);
    UNROLL(1)
    for (size_t first = 8; first < 64; first += 8)
        read_eight(from, first, block, &variance);
    const floats mean = block[0];
    block[0] = (floats){0};
    lines_to_cells(block, 8, 8, 1, across);
    lines_to_cells(block, across, 1, 8, down);
    for (size_t y = 0; y < down; y++) {
        for (size_t x = 0; x < across; x++) {
            to.means[y * to.pitch + x] = mean + block[8 * y + x];
            between_cells += block[8 * y + x] * block[8 * y + x];
        }
    }
    if (!is_color)
        return;
    variance -= between_cells * (1 / (float)(across * down));
    variance = (floats)((ints)variance & (variance > 0) & (variance < MAX_VARIANCE));
    for (size_t y = 0; y < down; y++)
        for (size_t x = 0; x < across; x++)
            to.variances[y * to.pitch + x] = variance;
}

/* Downscales blocks of data to 2 x 2 cells, from the first 16 coefficients. Higher frequencies hardly change
   the means. */
static ALWAYS_INLINE void shrink_data_to_quarters(blocks from, target to) {
    floats block[64], variance = {0};
    read_eight(from, 0, block, &variance);
    read_eight(from, 8, block, &variance);
    const floats across = HALF[0] * block[1] + HALF[1] * block[3] + HALF[2] * block[5];
    const floats down = HALF[0] * block[8] + HALF[1] * block[24];
    const floats both = HALF[0] * HALF[0] * block[9] + HALF[0] * HALF[1] * (block[11] + block[25]);
    to.means[0] = block[0] + down + (across + both);
    to.means[1] = block[0] + down - (across + both);
    to.means[to.pitch] = block[0] - down + (across - both);
    to.means[to.pitch + 1] = block[0] - down - (across - both);
}

static ALWAYS_INLINE void shrink_data_to_means(blocks from, target to) {
    floats block[64], variance = {0};
    read_eight(from, 0, block, &variance);
    to.means[0] = block[0];
}

static ALWAYS_INLINE void shrink_component(const jpeg_cells *cells, size_t index, jpeg_run run,
                                           planes *planes, bool use_avx2) {
    const jpeg_component *component = &cells->components[index];
    const jpeg_blocks *layout = &cells->layout->components[index];
    const size_t across = component->cells[0], down = component->cells[1];
    const bool is_color = cells->is_color;
    const size_t pitch = cells->mcu_size[0], mcu_cells = pitch * cells->mcu_size[1],
                 stride = cells->layout->stride;
    for (size_t block = 0; block < layout->count; block++) {
        const size_t at = block / component->blocks[0] * down * pitch + block % component->blocks[0] * across;
        blocks from = {run.slots + layout->first + block * layout->slots, stride, component->steps, use_avx2};
        target to = {planes->means[index].cells + at, planes->variances[index].cells + at, pitch};
        for (size_t first = 0; first < run.count; first += GROUP) {
            if (!is_color && across * down == 1)
                shrink_data_to_means(from, to);
            else if (!is_color && across == 2 && down == 2)
                shrink_data_to_quarters(from, to);
            else
                shrink_blocks(from, to, across, down, is_color);
            from.slots += GROUP * stride;
            to.means += mcu_cells;
            to.variances += mcu_cells;
        }
    }
}

static ALWAYS_INLINE float correction(float centred, float variance) {
    return variance / (fabsf(centred + 128) * (1 / CURVE_BEND) + CURVE_OFFSET / CURVE_BEND);
}

static ALWAYS_INLINE uint32_t to_byte(float centred, float variance, bool is_color) {
    float value = centred + 128.5f;
    if (is_color)
        value += correction(centred, variance);
    const int32_t whole = (int32_t)value, positive = MAX(whole, 0);
    return (uint32_t)MIN(positive, UINT8_MAX);
}

/* Converts the first `count` means to pixels, with red or grey in the low byte. */
static ALWAYS_INLINE void to_pixels(planes *planes, size_t count, bool is_grey, bool is_color) {
    for (size_t i = 0; i < count; i++) {
        const float luma = planes->means[0].values[i];
        const float blue = is_grey ? 0 : planes->means[1].values[i];
        const float red = is_grey ? 0 : planes->means[2].values[i];
        const float in_luma = is_color ? planes->variances[0].values[i] : 0;
        const float in_blue = is_color && !is_grey ? planes->variances[1].values[i] : 0;
        const float in_red = is_color && !is_grey ? planes->variances[2].values[i] : 0;
        if (is_grey)
            planes->pixels[i] = to_byte(luma, in_luma, is_color);
        else
            planes->pixels[i] = to_byte(luma + 1.402f * red, in_luma + 2 * in_red, is_color) |
                                to_byte(luma - 0.344136f * blue - 0.714136f * red, in_luma, is_color) << 8 |
                                to_byte(luma + 1.772f * blue, in_luma + 3 * in_blue, is_color) << 16 |
                                0xFF000000;
        if (is_color) {
            const int32_t made =
                (int32_t)(correction(luma, in_luma + 2 * in_red + 3 * in_blue) * CORRECTION_STEPS + 0.5f);
            const int32_t clamped = MIN(made, UINT8_MAX * CORRECTION_STEPS);
            planes->corrections[i] = clamped * clamped;
        }
    }
}

/* Copies `count` adjacent MCUs of one row to the image, and advances the output position. */
static ALWAYS_INLINE void store_mcus(jpeg_cells *cells, const uint32_t *restrict pixels, size_t count,
                                     size_t width, bool is_grey) {
    const size_t height = cells->mcu_size[1], pitch = cells->out.width, first = cells->y * pitch + cells->x;
    uint8_t *restrict greys = cells->out.pixels;
    uint32_t *restrict colors = cells->out.pixels;
    for (size_t y = 0; y < height; y++, pixels += width * GROUP) {
        for (size_t i = 0; i < count; i++) {
            for (size_t x = 0; x < width; x++) {
                if (is_grey)
                    greys[first + y * pitch + i * width + x] = (uint8_t)pixels[x * GROUP + i];
                else
                    colors[first + y * pitch + i * width + x] = pixels[x * GROUP + i];
            }
        }
    }
    cells->x += (uint32_t)(count * width);
    if (cells->x == pitch) {
        cells->x = 0;
        cells->y += (uint32_t)height;
    }
}

/* Copies the first `count` MCUs of a group to the image. They may span several rows of MCUs. */
static ALWAYS_INLINE void store_group(jpeg_cells *cells, const uint32_t *pixels, size_t count, bool is_grey) {
    const size_t width = cells->mcu_size[0];
    const bool is_in_one_row = count == GROUP && cells->x + GROUP * width <= cells->out.width;
    if (is_in_one_row && width == 1)
        store_mcus(cells, pixels, GROUP, 1, is_grey);
    else if (is_in_one_row && width == 2)
        store_mcus(cells, pixels, GROUP, 2, is_grey);
    else if (is_in_one_row && width == 4)
        store_mcus(cells, pixels, GROUP, 4, is_grey);
    else if (is_in_one_row && width == 8 && !is_grey)
        store_mcus(cells, pixels, GROUP, 8, false);
    else
        for (size_t i = 0; i < count; i++)
            store_mcus(cells, pixels + i, 1, width, is_grey);
}

/* Sums the squared corrections of the first `count` MCUs of a group. */
static ALWAYS_INLINE double sum_corrections(const int32_t *corrections, size_t mcu_cells, size_t count) {
    ints sums = {0};
    for (size_t i = 0; i < mcu_cells; i++) {
        ints cell;
        memcpy(&cell, corrections + i * GROUP, sizeof cell);
        sums += cell;
    }
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sums[i];
    return (double)sum / (CORRECTION_STEPS * CORRECTION_STEPS);
}

static ALWAYS_INLINE void store_run(jpeg_cells *cells, planes *planes, size_t count, bool is_grey) {
    const size_t mcu_cells = (size_t)cells->mcu_size[0] * cells->mcu_size[1];
    const size_t values = (count + GROUP - 1) / GROUP * GROUP * mcu_cells;
    if (cells->is_color)
        to_pixels(planes, values, is_grey, true);
    else
        to_pixels(planes, values, is_grey, false);
    for (size_t first = 0; first < count; first += GROUP) {
        const size_t part = MIN(count - first, GROUP), at = first * mcu_cells;
        if (cells->is_color)
            cells->corrections += sum_corrections(planes->corrections + at, mcu_cells, part);
        store_group(cells, planes->pixels + at, part, is_grey);
    }
}

static ALWAYS_INLINE void add_run(jpeg_cells *cells, jpeg_run run, bool use_avx2) {
    char *storage = cells->planes->storage;
    planes *planes = (struct planes *)(storage + -(uintptr_t)storage % sizeof(floats));
    for (size_t i = 0; i < cells->layout->component_count; i++)
        shrink_component(cells, i, run, planes, use_avx2);
    if (cells->layout->component_count == 1)
        store_run(cells, planes, run.count, true);
    else
        store_run(cells, planes, run.count, false);
}

TARGET_AVX2 INLINE_ALL_CALLS static void add_run_avx2(jpeg_cells *cells, jpeg_run run) {
    add_run(cells, run, true);
}

jpeg_planes *jpeg_planes_create(const host *host) {
    return host_alloc(host, sizeof(jpeg_planes));
}

jpeg_detail jpeg_cells_detail(const jpeg_cells *cells) {
    jpeg_detail detail = JPEG_DC_ONLY;
    for (size_t i = 0; i < cells->layout->component_count; i++) {
        const uint32_t *size = cells->components[i].cells;
        if (cells->is_color || size[0] != size[1] || size[0] > 2)
            return JPEG_ALL;
        if (size[0] == 2)
            detail = JPEG_FEW;
    }
    return detail;
}

void jpeg_cells_add(jpeg_cells *cells, jpeg_run run) {
    if (cells->has_avx2)
        add_run_avx2(cells, run);
    else
        add_run(cells, run, false);
}

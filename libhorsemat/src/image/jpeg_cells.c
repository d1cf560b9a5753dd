#include "image/jpeg_cells.h"

#include "core/cpu.h"

#include <math.h>
#include <string.h>

enum {
    GROUP = JPEG_SPARE_MCUS, /* MCUs in a vector */
    MAX_MCU_CELLS = JPEG_MAX_MCU_CELLS * JPEG_MAX_MCU_CELLS,
    KEPT_FOR_TWO = 16, /* coefficients, for 2 x 2 cells of data; finer ones hardly change the means */
};

/* Averaging in linear light gives a brighter result than averaging sRGB values, by about CURVE_BEND *
   variance / (mean + CURVE_OFFSET). That follows from the curve's second derivative. */
#define CURVE_BEND 0.7f
#define CURVE_OFFSET 14

/* Squared corrections are summed as whole multiples of this, so that their order does not matter. */
#define CORRECTION_UNIT (1.0f / 64)

typedef int16_t shorts __attribute__((vector_size(2 * GROUP)));
typedef int32_t ints __attribute__((vector_size(4 * GROUP)));
typedef float floats __attribute__((vector_size(4 * GROUP)));

/* Holds a number for each cell of a group's MCUs: by row, then column, then MCU. */
typedef union plane {
    floats cells[MAX_MCU_CELLS];
    float values[MAX_MCU_CELLS * GROUP];
} plane;

typedef struct group {
    plane means[3], variances[3]; /* by component; means are centred on 0, and variances are within a cell */
    uint32_t pixels[MAX_MCU_CELLS * GROUP];
    int32_t corrections[MAX_MCU_CELLS * GROUP];
} group;

/* Gives the place in its block's rows of each coefficient. */
static const uint8_t ZIGZAG[64] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                                   12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                                   35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                                   58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

/* Gives the mean of each odd frequency over the first half of a block, as to_cells defines it. */
static const float HALF[4] = {0.9061274f, -0.3181896f, 0.2126075f, -0.1802400f};

/* Reads eight coefficients of each MCU, as eight vectors of one coefficient. */
static ALWAYS_INLINE void transpose(const int16_t *from, size_t stride, shorts out[8]) {
    for (size_t i = 0; i < 8; i++)
        memcpy(&out[i], from + i * stride, sizeof *out);
    for (size_t round = 0; round < 3; round++) {
        const shorts in[8] = {out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7]};
        for (size_t i = 0; i < 4; i++) {
            const shorts a = in[i], b = in[i + 4];
            out[2 * i] = (shorts){a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]};
            out[2 * i + 1] = (shorts){a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]};
        }
    }
}

/* Turns eight frequencies into the means of `count` cells, in place. They are `pitch` apart. Each factor is
   the mean over a cell of sqrt(2) cos((2x + 1) frequency pi / 16). */
static ALWAYS_INLINE void to_cells(floats *line, size_t pitch, size_t count) {
    const floats mean = line[0], f1 = line[pitch], f3 = line[3 * pitch], f5 = line[5 * pitch],
                 f7 = line[7 * pitch];
    if (count == 2) {
        floats odd = HALF[0] * f1 + HALF[1] * f3 + HALF[2] * f5 + HALF[3] * f7;
        line[0] = mean + odd;
        line[pitch] = mean - odd;
    } else if (count == 4) {
        floats even = 0.9238795f * line[2 * pitch] - 0.3826834f * line[6 * pitch];
        floats outer = 1.2814577f * f1 + 0.4499881f * f3 - 0.3006724f * f5 - 0.2548978f * f7;
        floats inner = 0.5307972f * f1 - 1.0863674f * f3 + 0.7258875f * f5 - 0.1055821f * f7;
        line[0] = mean + even + outer;
        line[pitch] = mean - even + inner;
        line[2 * pitch] = mean - even - inner;
        line[3 * pitch] = mean + even - outer;
    }
}

/* Dequantises the first `count` coefficients of one block of each MCU, into rows. Adds the squares of all but
   the first to `variance`. */
static ALWAYS_INLINE void read_block(const float steps[64], jpeg_run run, size_t count, floats block[64],
                                     floats *variance) {
    for (size_t first = 0; first < count; first += 8) {
        shorts numbers[8];
        transpose(run.coefficients + first, run.stride, numbers);
        if (first == 0)
            numbers[0] = (shorts){0};
        floats sum = {0};
        for (size_t i = 0; i < 8; i++) {
            const size_t at = ZIGZAG[first + i];
            const ints number = __builtin_convertvector(numbers[i], ints);
            const floats value = __builtin_convertvector(number, floats) * steps[at];
            block[at] = value;
            sum += value * value;
        }
        *variance += sum;
    }
}

/* Shrinks one block of each MCU into the planes, whose rows are `pitch` cells apart. */
static ALWAYS_INLINE void shrink_block(const jpeg_component *component, jpeg_run run, const floats *mean,
                                       floats *means, floats *variances, size_t pitch) {
    const size_t across = component->cells[0], down = component->cells[1];
    floats block[64], variance = {0}, between_cells = {0};
    read_block(component->steps, run, 64, block, &variance);
    for (size_t v = 0; v < 8; v++)
        to_cells(block + 8 * v, 1, across);
    for (size_t x = 0; x < across; x++) {
        to_cells(block + x, 8, down);
        for (size_t y = 0; y < down; y++) {
            means[y * pitch + x] = *mean + block[8 * y + x];
            between_cells += block[8 * y + x] * block[8 * y + x];
        }
    }
    variance -= between_cells * (1 / (float)(across * down));
    for (size_t y = 0; y < down; y++)
        for (size_t x = 0; x < across; x++)
            variances[y * pitch + x] = variance;
}

/* Does the same for 2 x 2 cells with no variance, from the few coefficients that matter. */
static ALWAYS_INLINE void shrink_block_to_quarters(const jpeg_component *component, jpeg_run run,
                                                   const floats *mean, floats *means, size_t pitch) {
    floats block[64], variance = {0};
    read_block(component->steps, run, KEPT_FOR_TWO, block, &variance);
    const floats across = HALF[0] * block[1] + HALF[1] * block[3] + HALF[2] * block[5];
    const floats down = HALF[0] * block[8] + HALF[1] * block[24];
    const floats both = HALF[0] * HALF[0] * block[9] + HALF[0] * HALF[1] * (block[11] + block[25]);
    means[0] = *mean + down + (across + both);
    means[1] = *mean + down - (across + both);
    means[pitch] = *mean - down + (across - both);
    means[pitch + 1] = *mean - down - (across - both);
}

/* Sums a component's DC differences. Returns false if a block is damaged. */
static ALWAYS_INLINE bool sum_dc(jpeg_component *component, jpeg_run run, ints dc[JPEG_MAX_BLOCKS]) {
    const size_t blocks = (size_t)component->blocks[0] * component->blocks[1];
    int32_t sum = component->last_dc;
    bool is_valid = true;
    for (size_t i = 0; i < GROUP; i++) {
        for (size_t block = 0; block < blocks; block++) {
            int32_t difference = i < run.count ? run.coefficients[i * run.stride + 64 * block] : 0;
            sum += difference;
            is_valid &= difference != JPEG_DAMAGED;
            is_valid &= sum == (int16_t)sum;
            dc[block][i] = sum;
        }
    }
    component->last_dc = sum;
    return is_valid;
}

static ALWAYS_INLINE bool shrink_component(jpeg_cells *cells, size_t index, jpeg_run run, group *group) {
    jpeg_component *component = &cells->components[index];
    const size_t across = component->cells[0], down = component->cells[1], pitch = cells->mcu_size[0];
    ints sums[JPEG_MAX_BLOCKS];
    if (!sum_dc(component, run, sums))
        return false;
    const ints *dc = sums;
    for (size_t y = 0; y < component->blocks[1]; y++) {
        for (size_t x = 0; x < component->blocks[0]; x++, dc++, run.coefficients += 64) {
            floats *means = group->means[index].cells + y * down * pitch + x * across;
            floats *variances = group->variances[index].cells + y * down * pitch + x * across;
            const floats mean = __builtin_convertvector(*dc, floats) * component->steps[0];
            if (!cells->is_color && across * down == 1)
                *means = mean;
            else if (!cells->is_color && across == 2 && down == 2)
                shrink_block_to_quarters(component, run, &mean, means, pitch);
            else
                shrink_block(component, run, &mean, means, variances, pitch);
        }
    }
    return true;
}

static ALWAYS_INLINE float correction(float centred, float variance) {
    return CURVE_BEND * variance / (fabsf(centred + 128) + CURVE_OFFSET);
}

static ALWAYS_INLINE uint32_t to_byte(float centred, float variance, bool is_color) {
    float value = centred + 128.5f + (is_color ? correction(centred, variance) : 0);
    value = value > 0 ? value : 0;
    return (uint32_t)(int32_t)(value < UINT8_MAX ? value : UINT8_MAX);
}

/* Converts the first `count` means to pixels, with red or grey in the low byte. */
static ALWAYS_INLINE void to_pixels(group *group, size_t count, bool is_grey, bool is_color) {
    for (size_t i = 0; i < count; i++) {
        const float luma = group->means[0].values[i];
        const float blue = is_grey ? 0 : group->means[1].values[i];
        const float red = is_grey ? 0 : group->means[2].values[i];
        const float in_luma = is_color ? group->variances[0].values[i] : 0;
        const float in_blue = is_color && !is_grey ? group->variances[1].values[i] : 0;
        const float in_red = is_color && !is_grey ? group->variances[2].values[i] : 0;
        if (is_grey)
            group->pixels[i] = to_byte(luma, in_luma, is_color);
        else
            group->pixels[i] = to_byte(luma + 1.402f * red, in_luma + 2 * in_red, is_color) |
                               to_byte(luma - 0.344136f * blue - 0.714136f * red, in_luma, is_color) << 8 |
                               to_byte(luma + 1.772f * blue, in_luma + 3 * in_blue, is_color) << 16 |
                               0xFF000000;
        if (is_color) {
            float made = correction(luma, in_luma + 2 * in_red + 3 * in_blue);
            group->corrections[i] = (int32_t)(MIN(made * made, 255 * 255) / CORRECTION_UNIT + 0.5f);
        }
    }
}

/* Copies `count` MCUs that are side by side to the image, and moves past them. */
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

static ALWAYS_INLINE void store_group(jpeg_cells *cells, group *group, size_t count, bool is_grey) {
    const size_t width = cells->mcu_size[0], values = width * cells->mcu_size[1] * GROUP;
    if (cells->is_color) {
        to_pixels(group, values, is_grey, true);
        int64_t sum = 0;
        for (size_t i = 0; i < values; i += GROUP)
            for (size_t mcu = 0; mcu < GROUP; mcu++)
                sum += group->corrections[i + mcu] & -(int32_t)(mcu < count);
        cells->corrections += (double)sum * CORRECTION_UNIT;
    } else {
        to_pixels(group, values, is_grey, false);
    }
    const bool is_in_one_row = count == GROUP && cells->x + GROUP * width <= cells->out.width;
    if (is_in_one_row && width == 1)
        store_mcus(cells, group->pixels, GROUP, 1, is_grey);
    else if (is_in_one_row && width == 2)
        store_mcus(cells, group->pixels, GROUP, 2, is_grey);
    else if (is_in_one_row && width == 4)
        store_mcus(cells, group->pixels, GROUP, 4, is_grey);
    else
        for (size_t i = 0; i < count; i++)
            store_mcus(cells, group->pixels + i, 1, width, is_grey);
}

static ALWAYS_INLINE bool add_run(jpeg_cells *cells, jpeg_run run) {
    group group = {0};
    for (size_t first = 0; first < run.count; first += GROUP) {
        jpeg_run part = {run.coefficients + first * run.stride, MIN(run.count - first, GROUP), run.stride};
        for (size_t i = 0; i < cells->component_count; i++) {
            if (!shrink_component(cells, i, part, &group))
                return false;
            part.coefficients += (size_t)64 * cells->components[i].blocks[0] * cells->components[i].blocks[1];
        }
        if (cells->component_count == 1)
            store_group(cells, &group, part.count, true);
        else
            store_group(cells, &group, part.count, false);
    }
    return true;
}

TARGET_AVX2 static bool add_run_avx2(jpeg_cells *cells, jpeg_run run) {
    return add_run(cells, run);
}

bool jpeg_cells_add(jpeg_cells *cells, jpeg_run run) {
    return cells->has_avx2 ? add_run_avx2(cells, run) : add_run(cells, run);
}

#include "image/jpeg_shrink.h"

#include "image/huffman.h"

#include <math.h>

enum {
    MAX_CELLS = 16,
    PADDING = 512,     /* more than one block can take */
    KEPT_FOR_TWO = 10, /* coefficients, for 2 x 2 cells: up to the third frequency along either side */
};

/* Averaging in linear light gives a brighter result than averaging sRGB values, by about CURVE_BEND *
   variance / (mean + CURVE_OFFSET). That follows from the curve's second derivative. */
#define CURVE_BEND 0.7f
#define CURVE_OFFSET 14

/* A block's variance is known, but not where in it that lies. Past this root mean square, in 8-bit steps, the
   correction is too large to be spread evenly. */
#define MAX_CORRECTION 2.0f

typedef float quad __attribute__((vector_size(16), aligned(4)));

/* Holds the state of one colour component. Each block shrinks to a few cells, each the mean of its part. That
   is linear, so each coefficient adds a fixed pattern to the cells. */
typedef struct component {
    huffman dc, ac;
    quad patterns[64 + HUFFMAN_END][MAX_CELLS / 4]; /* in zigzag order, with the quantiser in them */
    uint32_t blocks[2], cells[2];                   /* across and down: in an MCU, and in a block */
    float powers[64 + HUFFMAN_END];                 /* the variance that a coefficient of 1 gives */
    uint32_t kept;
    int64_t last_dc;
    float *band,
        *variances; /* for one row of MCUs: each cell's mean and, for colour, the variance inside it */
} component;

typedef struct shrinker {
    const struct jpeg_decompress_struct *jpeg;
    const uint8_t *from, *end;
    uint8_t *segment, *segment_end; /* what lies before the next marker, unstuffed */
    bit_reader reader;
    bool is_color;
    float error_budget; /* of squared corrections */
    uint32_t mcus[2], mcu_size[2], pitch;
    component components[3];
} shrinker;

static float cell_mean(uint32_t frequency, uint32_t cell, uint32_t cells) {
    double sum = 0;
    for (uint32_t x = cell * 8 / cells; x < (cell + 1) * 8 / cells; x++)
        sum += cos((2 * x + 1) * frequency * acos(-1) / 16);
    return (float)(sum * cells / 16 * (frequency ? 1 : sqrt(0.5)));
}

static void make_patterns(component *component, const JQUANT_TBL *quantiser) {
    float means[2][8][4];
    for (uint32_t i = 0; i < 2 * 8 * 4; i++)
        means[i / 32][i / 4 % 8][i % 4] = cell_mean(i / 4 % 8, i % 4, component->cells[i / 32]);
    for (uint32_t diagonal = 0, k = 0; diagonal < 15; diagonal++) {
        for (uint32_t i = 0; i <= diagonal; i++) {
            uint32_t v = diagonal % 2 ? i : diagonal - i, u = diagonal - v, across = component->cells[0];
            for (uint32_t cell = 0; u < 8 && v < 8 && cell < across * component->cells[1]; cell++)
                component->patterns[k][cell / 4][cell % 4] = (float)quantiser->quantval[8 * v + u] *
                                                             means[0][u][cell % across] *
                                                             means[1][v][cell / across];
            if (u < 8 && v < 8)
                component->powers[k++] = powf(quantiser->quantval[8 * v + u], 2) / 64;
        }
    }
}

static bool prepare_component(shrinker *shrinker, int index) {
    const struct jpeg_decompress_struct *jpeg = shrinker->jpeg;
    const jpeg_component_info *given = &jpeg->comp_info[index];
    component *component = &shrinker->components[index];
    if (jpeg->cur_comp_info[index] != given || given->dc_tbl_no >= NUM_HUFF_TBLS ||
        given->ac_tbl_no >= NUM_HUFF_TBLS || given->quant_tbl_no >= NUM_QUANT_TBLS)
        return false;
    const JHUFF_TBL *dc = jpeg->dc_huff_tbl_ptrs[given->dc_tbl_no],
                    *ac = jpeg->ac_huff_tbl_ptrs[given->ac_tbl_no];
    const int samples[2] = {given->h_samp_factor, given->v_samp_factor};
    for (size_t axis = 0; axis < 2; axis++) {
        uint32_t blocks = component->blocks[axis] = jpeg->num_components > 1 ? (uint32_t)samples[axis] : 1;
        uint32_t cells = component->cells[axis] = shrinker->mcu_size[axis] / blocks;
        if (cells * blocks != shrinker->mcu_size[axis] || cells > 4 || cells == 3)
            return false;
    }
    uint32_t finest = MAX(component->cells[0], component->cells[1]);
    component->kept = shrinker->is_color || finest > 2 ? 64 : finest == 2 ? KEPT_FOR_TWO : 1;
    if (!dc || !ac || !jpeg->quant_tbl_ptrs[given->quant_tbl_no])
        return false;
    make_patterns(component, jpeg->quant_tbl_ptrs[given->quant_tbl_no]);
    return huffman_build(&component->dc, dc->bits, dc->huffval, false) &&
           huffman_build(&component->ac, ac->bits, ac->huffval, component->kept < 64);
}

/* Unstuffs the data up to the next marker, and steps over the marker. Returns false if the file ends
   first. */
static bool begin_segment(shrinker *shrinker) {
    uint8_t *to = shrinker->segment;
    for (bool is_marker = false; !is_marker;) {
        const uint8_t *mark = memchr(shrinker->from, 0xFF, (size_t)(shrinker->end - shrinker->from));
        if (!mark || mark + 1 == shrinker->end || mark[1] == 0xFF)
            return false;
        is_marker = mark[1] != 0;
        memcpy(to, shrinker->from, (size_t)(mark - shrinker->from) + 1);
        to += mark - shrinker->from + !is_marker;
        shrinker->from = mark + 2;
    }
    shrinker->segment_end = memset(to, 0, PADDING);
    shrinker->reader = (bit_reader){shrinker->segment, 0, 0};
    for (size_t i = 0; i < COUNT_OF(shrinker->components); i++)
        shrinker->components[i].last_dc = 0;
    return true;
}

/* Skips from coefficient `k` to the block's end, and returns the position reached. */
static ALWAYS_INLINE uint32_t skip_rest(const huffman *table, bit_reader *reader, uint32_t k) {
    while (k < 64) {
        bits_refill(reader);
        huffman_skip skip = table->skips[reader->bits >> (64 - HUFFMAN_WINDOW)];
        if (__builtin_expect(k + skip.advance % HUFFMAN_END < 64, 1)) {
            bits_drop(reader, skip.bits);
            k += skip.advance;
        } else { /* a full block has no code for its end, so the skip might take in the next block's */
            k += huffman_take(table, reader).advance;
        }
    }
    return k;
}

/* Decodes one block into the band, at index `at`. Returns false if the data is damaged. */
static ALWAYS_INLINE bool read_block(component *component, bit_reader *reader, size_t at, size_t pitch,
                                     size_t across, size_t down, bool is_color) {
    const size_t count = (across * down + 3) / 4;
    quad cells[MAX_CELLS / 4] = {{0}};
    bits_refill(reader);
    huffman_code dc = huffman_take(&component->dc, reader);
    component->last_dc += dc.number;
    float variance = 0, mean = (float)component->last_dc * component->patterns[0][0][0];
    size_t k = 0;
    for (const size_t last = component->kept - 1; k < last;) {
        bits_refill(reader);
        huffman_code code = huffman_take(&component->ac, reader);
        k += code.advance;
        for (size_t i = 0; i < count; i++)
            cells[i] += (float)code.number * component->patterns[k][i];
        variance += is_color ? (float)code.number * (float)code.number * component->powers[k] : 0;
    }
    k = skip_rest(&component->ac, reader, (uint32_t)k + 1);
    for (size_t i = 0; i < across * down; i++) {
        component->band[at + i / across * pitch + i % across] = mean + cells[i / 4][i % 4];
        variance -= cells[i / 4][i % 4] * cells[i / 4][i % 4] / (float)(across * down);
    }
    if (is_color)
        for (size_t i = 0; i < across * down; i++)
            component->variances[at + i / across * pitch + i % across] = variance;
    return dc.bits && (k == 64 || k > HUFFMAN_END);
}

static ALWAYS_INLINE bool read_mcu(shrinker *shrinker, uint32_t column, bool is_color) {
    bit_reader reader = shrinker->reader;
    for (component *each = shrinker->components; each < shrinker->components + shrinker->jpeg->num_components;
         each++) {
        const size_t across = each->cells[0], down = each->cells[1], pitch = shrinker->pitch;
        for (size_t y = 0; y < each->blocks[1]; y++) {
            for (size_t x = 0; x < each->blocks[0]; x++) {
                size_t at = y * down * pitch + (size_t)column * shrinker->mcu_size[0] + x * across;
                bool is_valid =
                    across == 2 && down == 2   ? read_block(each, &reader, at, pitch, 2, 2, is_color)
                    : across == 4 && down == 4 ? read_block(each, &reader, at, pitch, 4, 4, is_color)
                                               : read_block(each, &reader, at, pitch, across, down, is_color);
                if (!is_valid || (reader.next - shrinker->segment_end) * 8 > (ptrdiff_t)reader.count)
                    return false;
            }
        }
    }
    shrinker->reader = reader;
    return true;
}

static ALWAYS_INLINE float correction(float centred, float variance) {
    return CURVE_BEND * variance / (fabsf(centred + 128) + CURVE_OFFSET);
}

static ALWAYS_INLINE uint8_t to_byte(float centred, float variance) {
    float value = centred + 128.5f + correction(centred, variance);
    value = value > 0 ? value : 0;
    return (uint8_t)(int)(value < UINT8_MAX ? value : UINT8_MAX);
}

/* Converts one row of the band to 8-bit pixels, and returns the sum of the squared corrections. */
static ALWAYS_INLINE float store_row(const shrinker *shrinker, size_t y, uint8_t *restrict row,
                                     size_t width) {
    const component *parts = shrinker->components;
    const size_t at = y * shrinker->pitch;
    const float *restrict luma = parts[0].band + at, *restrict blue = parts[1].band + at,
                          *restrict red = parts[2].band + at;
    const float *restrict in_luma = parts[0].variances + at, *restrict in_blue = parts[1].variances + at,
                          *restrict in_red = parts[2].variances + at;
    if (shrinker->jpeg->num_components == 1) {
        for (size_t x = 0; x < width; x++)
            row[x] = to_byte(luma[x], in_luma[x]);
    } else {
        for (size_t x = 0; x < width; x++) {
            row[4 * x] = to_byte(luma[x] + 1.402f * red[x], in_luma[x] + 2 * in_red[x]);
            row[4 * x + 1] = to_byte(luma[x] - 0.344136f * blue[x] - 0.714136f * red[x], in_luma[x]);
            row[4 * x + 2] = to_byte(luma[x] + 1.772f * blue[x], in_luma[x] + 3 * in_blue[x]);
            row[4 * x + 3] = UINT8_MAX;
        }
    }
    if (!shrinker->is_color)
        return 0;
    float sum = 0;
    for (size_t x = 0; x < width; x += 2) { /* every other pixel is enough for an estimate */
        float made = correction(luma[x], in_luma[x] + 2 * in_red[x] + 3 * in_blue[x]);
        sum += 2 * made * made;
    }
    return sum;
}

static ALWAYS_INLINE bool read_scan(shrinker *shrinker, const image *out) {
    const uint32_t interval = shrinker->jpeg->restart_interval;
    for (uint32_t row = 0, left = 0; row < shrinker->mcus[1]; row++) {
        for (uint32_t column = 0; column < shrinker->mcus[0]; column++, left--) {
            if (left == 0) {
                if (!begin_segment(shrinker))
                    return false;
                left = interval ? interval : UINT32_MAX;
            }
            if (!(shrinker->is_color ? read_mcu(shrinker, column, true) : read_mcu(shrinker, column, false)))
                return false;
        }
        size_t top = (size_t)row * shrinker->mcu_size[1];
        for (size_t y = 0; y < shrinker->mcu_size[1] && top + y < out->height; y++)
            shrinker->error_budget -=
                store_row(shrinker, y, (uint8_t *)out->pixels + (top + y) * image_row_size(out), out->width);
        if (shrinker->error_budget < 0)
            return false;
    }
    return true;
}

TARGET_AVX2 static bool read_scan_avx2(shrinker *shrinker, const image *out) {
    return read_scan(shrinker, out);
}

static bool run(const host *host, shrinker *shrinker, uint32_t divisor, const image *out) {
    const struct jpeg_decompress_struct *jpeg = shrinker->jpeg;
    const uint32_t sides[2] = {out->width, out->height};
    const int samples[2] = {jpeg->max_h_samp_factor, jpeg->max_v_samp_factor};
    for (size_t axis = 0; axis < 2; axis++) {
        shrinker->mcu_size[axis] = 8 / divisor * (jpeg->num_components > 1 ? (uint32_t)samples[axis] : 1);
        shrinker->mcus[axis] = (sides[axis] + shrinker->mcu_size[axis] - 1) / shrinker->mcu_size[axis];
    }
    shrinker->pitch = shrinker->mcus[0] * shrinker->mcu_size[0];
    size_t band = (size_t)shrinker->pitch * shrinker->mcu_size[1];
    float *memory = host_alloc_raw(host, 6 * band * sizeof(float) + jpeg->src->bytes_in_buffer + PADDING);
    bool is_valid = memory != NULL;
    for (int i = 0; is_valid && i < 3; i++) {
        shrinker->components[i].band = memset(memory + 2 * (size_t)i * band, 0, 2 * band * sizeof(float));
        shrinker->components[i].variances = shrinker->components[i].band + band;
        is_valid = i >= jpeg->num_components || prepare_component(shrinker, i);
    }
    if (is_valid) {
        shrinker->segment = (uint8_t *)(memory + 6 * band);
        is_valid = cpu_has_avx2() ? read_scan_avx2(shrinker, out) : read_scan(shrinker, out);
    }
    host_free(host, memory);
    return is_valid;
}

bool jpeg_shrink(const host *host, const struct jpeg_decompress_struct *jpeg, uint32_t divisor, bool is_color,
                 image *out) {
    bool is_grey = jpeg->jpeg_color_space == JCS_GRAYSCALE && jpeg->num_components == 1;
    bool has_chroma = jpeg->jpeg_color_space == JCS_YCbCr && jpeg->num_components == 3;
    if (!(is_grey || has_chroma) || jpeg->progressive_mode || jpeg->arith_code || jpeg->data_precision != 8 ||
        jpeg->comps_in_scan != jpeg->num_components || jpeg->Se != 63)
        return false;
    *out = (image){NULL, jpeg->image_width / divisor, jpeg->image_height / divisor, is_grey ? 1 : 4,
                   HM_SAMPLE_U8};
    shrinker *shrinker = host_alloc(host, sizeof *shrinker);
    bool is_done = shrinker && (out->pixels = host_alloc_raw(host, image_size(out)));
    if (is_done) {
        shrinker->jpeg = jpeg;
        shrinker->is_color = is_color;
        shrinker->error_budget = MAX_CORRECTION * MAX_CORRECTION * (float)out->width * (float)out->height;
        shrinker->from = jpeg->src->next_input_byte;
        shrinker->end = shrinker->from + jpeg->src->bytes_in_buffer;
        is_done = run(host, shrinker, divisor, out);
    }
    if (!is_done)
        image_free(host, out);
    host_free(host, shrinker);
    return is_done;
}

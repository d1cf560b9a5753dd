#include "image/jpeg_shrink.h"

#include "core/cpu.h"
#include "image/jpeg_cells.h"

#include <string.h>

enum { MIN_BLOCK_BITS = 2 };

/* A block's variance is known, but not where in it that lies. Past this root mean square, in 8-bit steps, the
   correction for linear light is too large to be spread evenly. */
#define MAX_CORRECTION 2.0

typedef struct shrinker {
    const host *host;
    const struct jpeg_decompress_struct *jpeg;
    const uint8_t *from, *end;         /* what is left of the file */
    huffman *tables[2][NUM_HUFF_TBLS]; /* AC, then DC */
    jpeg_block_codes blocks[JPEG_MAX_BLOCKS];
    size_t block_count, mcu_count;
    jpeg_cells cells;
    jpeg_lanes *lanes;
    uint8_t *unstuffed;
} shrinker;

/* Returns one of the file's Huffman tables, which it builds on first use, or NULL if that fails. */
static const huffman *use_table(shrinker *shrinker, int number, bool is_dc) {
    if (number >= NUM_HUFF_TBLS)
        return NULL;
    huffman **table = &shrinker->tables[is_dc][number];
    if (*table)
        return *table;
    const JHUFF_TBL *given =
        (is_dc ? shrinker->jpeg->dc_huff_tbl_ptrs : shrinker->jpeg->ac_huff_tbl_ptrs)[number];
    *table = given ? host_alloc_raw(shrinker->host, sizeof **table) : NULL;
    return *table && huffman_build(*table, given->bits, given->huffval, is_dc) ? *table : NULL;
}

/* Adds a component's blocks to the MCU. */
static bool add_blocks(shrinker *shrinker, const jpeg_component_info *given,
                       const jpeg_component *component) {
    const size_t count = (size_t)component->blocks[0] * component->blocks[1];
    const huffman *dc = use_table(shrinker, given->dc_tbl_no, true);
    const huffman *ac = use_table(shrinker, given->ac_tbl_no, false);
    if (!dc || !ac || shrinker->block_count + count > JPEG_MAX_BLOCKS)
        return false;
    for (size_t i = 0; i < count; i++)
        shrinker->blocks[shrinker->block_count++] = (jpeg_block_codes){dc, ac};
    return true;
}

static bool prepare_component(shrinker *shrinker, int index) {
    const struct jpeg_decompress_struct *jpeg = shrinker->jpeg;
    const jpeg_component_info *given = &jpeg->comp_info[index];
    jpeg_component *component = &shrinker->cells.components[index];
    if (jpeg->cur_comp_info[index] != given || given->quant_tbl_no >= NUM_QUANT_TBLS ||
        !jpeg->quant_tbl_ptrs[given->quant_tbl_no])
        return false;
    for (size_t i = 0; i < 64; i++)
        component->steps[i] = (float)jpeg->quant_tbl_ptrs[given->quant_tbl_no]->quantval[i] / 8;
    const int samples[2] = {given->h_samp_factor, given->v_samp_factor};
    for (size_t axis = 0; axis < 2; axis++) {
        const uint32_t size = shrinker->cells.mcu_size[axis];
        uint32_t blocks = component->blocks[axis] = jpeg->num_components > 1 ? (uint32_t)samples[axis] : 1;
        uint32_t cells = component->cells[axis] = size / blocks;
        if (cells * blocks != size || size > JPEG_MAX_MCU_CELLS || cells == 3)
            return false;
    }
    return add_blocks(shrinker, given, component);
}

/* Works out the MCU's layout. Returns false if it is of a kind that is left to libjpeg. */
static bool prepare(shrinker *shrinker, uint32_t divisor) {
    const struct jpeg_decompress_struct *jpeg = shrinker->jpeg;
    jpeg_cells *cells = &shrinker->cells;
    const bool is_grey = jpeg->num_components == 1;
    cells->component_count = (uint32_t)jpeg->num_components;
    cells->mcu_size[0] = 8 / divisor * (is_grey ? 1 : (uint32_t)jpeg->max_h_samp_factor);
    cells->mcu_size[1] = 8 / divisor * (is_grey ? 1 : (uint32_t)jpeg->max_v_samp_factor);
    const uint32_t across = (jpeg->image_width / divisor + cells->mcu_size[0] - 1) / cells->mcu_size[0];
    const uint32_t down = (jpeg->image_height / divisor + cells->mcu_size[1] - 1) / cells->mcu_size[1];
    cells->out =
        (image){NULL, across * cells->mcu_size[0], down * cells->mcu_size[1], is_grey ? 1 : 4, HM_SAMPLE_U8};
    shrinker->mcu_count = (size_t)across * down;
    for (int i = 0; i < jpeg->num_components; i++)
        if (!prepare_component(shrinker, i))
            return false;
    /* This keeps a short file from claiming a large image. */
    return shrinker->mcu_count * shrinker->block_count * MIN_BLOCK_BITS / 8 <= jpeg->src->bytes_in_buffer;
}

/* Unstuffs the data up to the next marker, and steps over the marker. Returns the marker's code, or 0 if the
   file ends first. */
static int unstuff_segment(shrinker *shrinker, jpeg_segment *segment) {
    uint8_t *to = shrinker->unstuffed;
    int marker = 0;
    while (!marker) {
        const uint8_t *mark = memchr(shrinker->from, 0xFF, (size_t)(shrinker->end - shrinker->from));
        if (!mark || mark + 1 == shrinker->end || mark[1] == 0xFF)
            return 0;
        marker = mark[1];
        memcpy(to, shrinker->from, (size_t)(mark - shrinker->from) + 1);
        to += mark - shrinker->from + !marker;
        shrinker->from = mark + 2;
    }
    memset(to, 0, JPEG_PADDING);
    *segment =
        (jpeg_segment){.data = shrinker->unstuffed, .bit_count = 8 * (size_t)(to - shrinker->unstuffed)};
    return marker;
}

static bool read_segment(shrinker *shrinker, jpeg_segment *segment) {
    jpeg_cells *cells = &shrinker->cells;
    const double budget = MAX_CORRECTION * MAX_CORRECTION * cells->out.width * cells->out.height;
    for (size_t i = 0; i < cells->component_count; i++)
        cells->components[i].last_dc = 0;
    while (segment->mcus_left) {
        jpeg_run runs[JPEG_LANES];
        size_t count = jpeg_lanes_decode(shrinker->lanes, segment, runs);
        for (size_t i = 0; i < count; i++)
            if (!jpeg_cells_add(cells, runs[i]))
                return false;
        if (count == 0 || cells->corrections > budget)
            return false;
    }
    return true;
}

static bool read_scan(shrinker *shrinker) {
    const size_t interval = shrinker->jpeg->restart_interval;
    for (size_t left = shrinker->mcu_count, index = 0; left; index++) {
        jpeg_segment segment;
        int marker = unstuff_segment(shrinker, &segment);
        segment.mcus_left = interval ? MIN(interval, left) : left;
        left -= segment.mcus_left;
        bool is_in_order = marker == (left ? JPEG_RST0 + (int)(index % 8) : JPEG_EOI);
        if (!is_in_order || !read_segment(shrinker, &segment))
            return false;
    }
    return true;
}

/* Drops the parts of MCUs that lie past the right and bottom edges. */
static image crop(image whole, uint32_t width, uint32_t height) {
    const image part = {whole.pixels, width, height, whole.channels, whole.type};
    uint8_t *pixels = whole.pixels;
    for (size_t y = 1; width < whole.width && y < height; y++)
        memmove(pixels + y * image_row_size(&part), pixels + y * image_row_size(&whole),
                image_row_size(&part));
    return part;
}

static bool allocate(const host *host, shrinker *shrinker) {
    shrinker->cells.out.pixels = host_alloc_raw(host, image_size(&shrinker->cells.out));
    shrinker->unstuffed = host_alloc_raw(host, (size_t)(shrinker->end - shrinker->from) + JPEG_PADDING);
    shrinker->lanes = jpeg_lanes_create(host, shrinker->blocks, shrinker->block_count);
    return shrinker->cells.out.pixels && shrinker->unstuffed && shrinker->lanes;
}

bool jpeg_shrink(const host *host, const struct jpeg_decompress_struct *jpeg, uint32_t divisor, bool is_color,
                 image *out) {
    bool is_grey = jpeg->jpeg_color_space == JCS_GRAYSCALE && jpeg->num_components == 1;
    bool has_chroma = jpeg->jpeg_color_space == JCS_YCbCr && jpeg->num_components == 3;
    if (!(is_grey || has_chroma) || jpeg->progressive_mode || jpeg->arith_code || jpeg->data_precision != 8 ||
        jpeg->comps_in_scan != jpeg->num_components || jpeg->Se != 63)
        return false;
    shrinker *shrinker = host_alloc(host, sizeof *shrinker);
    if (!shrinker)
        return false;
    shrinker->host = host;
    shrinker->jpeg = jpeg;
    shrinker->from = jpeg->src->next_input_byte;
    shrinker->end = shrinker->from + jpeg->src->bytes_in_buffer;
    shrinker->cells.is_color = is_color;
    shrinker->cells.has_avx2 = cpu_has_avx2();
    bool is_done = prepare(shrinker, divisor) && allocate(host, shrinker) && read_scan(shrinker);
    if (is_done)
        *out = crop(shrinker->cells.out, jpeg->image_width / divisor, jpeg->image_height / divisor);
    else
        host_free(host, shrinker->cells.out.pixels);
    for (size_t i = 0; i < NUM_HUFF_TBLS; i++) {
        host_free(host, shrinker->tables[0][i]);
        host_free(host, shrinker->tables[1][i]);
    }
    host_free(host, shrinker->lanes);
    host_free(host, shrinker->unstuffed);
    host_free(host, shrinker);
    return is_done;
}

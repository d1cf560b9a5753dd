#include "image/jpeg_shrink.h"

#include "core/cpu.h"
#include "image/jpeg_cells.h"

#include <string.h>

enum { MIN_BLOCK_BITS = 2 };

/* The correction for linear light uses each block's variance, and assumes that it is spread evenly over the
   block. If the root mean square of the corrections exceeds this many 8-bit steps, that assumption is too
   coarse. */
#define MAX_CORRECTION 2.0

typedef struct shrinker {
    const host *host;
    const struct jpeg_decompress_struct *jpeg;
    huffman_tables *tables[3]; /* by component; NULL if it shares the previous component's */
    jpeg_layout layout;
    jpeg_cells cells;
    jpeg_scan scan;
    jpeg_lanes *lanes;
} shrinker;

static bool is_power_of_two(size_t number) {
    return number && !(number & (number - 1));
}

/* Computes how a component's blocks divide the MCU, and reads its quantisers. */
static bool prepare_component(shrinker *shrinker, size_t index) {
    const struct jpeg_decompress_struct *jpeg = shrinker->jpeg;
    const jpeg_component_info *given = &jpeg->comp_info[index];
    jpeg_component *component = &shrinker->cells.components[index];
    if (jpeg->cur_comp_info[index] != given || given->quant_tbl_no >= NUM_QUANT_TBLS ||
        !jpeg->quant_tbl_ptrs[given->quant_tbl_no])
        return false;
    for (size_t i = 0; i < 64; i++) {
        const unsigned step = jpeg->quant_tbl_ptrs[given->quant_tbl_no]->quantval[JPEG_ZIGZAG[i]];
        if (step > JPEG_MAX_QUANTISER)
            return false;
        component->steps[i] = (float)step / (8 * JPEG_COEFFICIENT_UNIT);
    }
    const int samples[2] = {given->h_samp_factor, given->v_samp_factor};
    for (size_t axis = 0; axis < 2; axis++) {
        const uint32_t size = shrinker->cells.mcu_size[axis];
        component->blocks[axis] = jpeg->num_components > 1 ? (uint32_t)samples[axis] : 1;
        component->cells[axis] = size / component->blocks[axis];
        if (size % component->blocks[axis] || size > JPEG_MAX_MCU_CELLS || !is_power_of_two(size))
            return false;
    }
    shrinker->layout.components[index].count = (size_t)component->blocks[0] * component->blocks[1];
    return true;
}

/* Assigns slots to the blocks, and returns whether the lanes support the resulting stride. */
static bool place_blocks(jpeg_layout *layout, size_t luma_slots, size_t chroma_slots) {
    layout->stride = 0;
    for (size_t i = 0; i < layout->component_count; i++) {
        jpeg_blocks *blocks = &layout->components[i];
        blocks->first = layout->stride;
        blocks->slots = i ? chroma_slots : luma_slots;
        layout->stride += blocks->count * blocks->slots;
    }
    return is_power_of_two(layout->stride) && layout->stride <= JPEG_MAX_STRIDE;
}

/* Computes the MCU's layout. Returns false for a layout that only libjpeg supports. */
static bool prepare(shrinker *shrinker, uint32_t divisor) {
    const struct jpeg_decompress_struct *jpeg = shrinker->jpeg;
    jpeg_cells *cells = &shrinker->cells;
    jpeg_layout *layout = &shrinker->layout;
    const bool is_grey = jpeg->num_components == 1;
    cells->layout = layout;
    cells->mcu_size[0] = 8 / divisor * (is_grey ? 1 : (uint32_t)jpeg->max_h_samp_factor);
    cells->mcu_size[1] = 8 / divisor * (is_grey ? 1 : (uint32_t)jpeg->max_v_samp_factor);
    const uint32_t across = (jpeg->image_width / divisor + cells->mcu_size[0] - 1) / cells->mcu_size[0];
    const uint32_t down = (jpeg->image_height / divisor + cells->mcu_size[1] - 1) / cells->mcu_size[1];
    cells->out =
        (image){NULL, across * cells->mcu_size[0], down * cells->mcu_size[1], is_grey ? 1 : 4, HM_SAMPLE_U8};
    layout->component_count = (size_t)jpeg->num_components;
    layout->mcu_count = (size_t)across * down;
    layout->restart_interval = jpeg->restart_interval;
    size_t block_count = 0;
    for (size_t i = 0; i < layout->component_count; i++) {
        if (!prepare_component(shrinker, i))
            return false;
        block_count += layout->mcu_count * layout->components[i].count;
    }
    layout->detail = jpeg_cells_detail(cells);
    if (block_count * MIN_BLOCK_BITS / 8 > jpeg->src->bytes_in_buffer)
        return false; /* the file is too short for the size that it claims */
    return place_blocks(layout, 64, 64) || place_blocks(layout, 64, 128) || place_blocks(layout, 128, 64);
}

static bool build_tables(shrinker *shrinker, size_t index) {
    const struct jpeg_decompress_struct *jpeg = shrinker->jpeg;
    const jpeg_component_info *given = &jpeg->comp_info[index];
    jpeg_blocks *blocks = &shrinker->layout.components[index];
    if (index > 0 && given->dc_tbl_no == given[-1].dc_tbl_no && given->ac_tbl_no == given[-1].ac_tbl_no &&
        blocks->slots == blocks[-1].slots) {
        blocks->tables = blocks[-1].tables;
        return true;
    }
    if (given->dc_tbl_no >= NUM_HUFF_TBLS || given->ac_tbl_no >= NUM_HUFF_TBLS)
        return false;
    const JHUFF_TBL *dc = jpeg->dc_huff_tbl_ptrs[given->dc_tbl_no],
                    *ac = jpeg->ac_huff_tbl_ptrs[given->ac_tbl_no];
    blocks->tables = shrinker->tables[index] = host_alloc_raw(shrinker->host, sizeof(huffman_tables));
    return dc && ac && blocks->tables &&
           huffman_build(shrinker->tables[index], (huffman_spec){dc->bits, dc->huffval},
                         (huffman_spec){ac->bits, ac->huffval}, (uint8_t)(blocks->slots - 1),
                         shrinker->layout.detail == JPEG_DC_ONLY);
}

/* Builds the Huffman tables, reads the scan, and allocates the decoder and the output. */
static bool start(shrinker *shrinker) {
    const jpeg_layout *layout = &shrinker->layout;
    const struct jpeg_source_mgr *source = shrinker->jpeg->src;
    for (size_t i = 0; i < layout->component_count; i++)
        if (!build_tables(shrinker, i))
            return false;
    const size_t restarts = layout->restart_interval ? (layout->mcu_count - 1) / layout->restart_interval : 0;
    if (!jpeg_scan_read(shrinker->host, source->next_input_byte, source->bytes_in_buffer, restarts,
                        &shrinker->scan))
        return false;
    shrinker->lanes = jpeg_lanes_create(shrinker->host, layout, shrinker->scan);
    shrinker->cells.out.pixels = host_alloc_raw(shrinker->host, image_size(&shrinker->cells.out));
    shrinker->cells.planes = jpeg_planes_create(shrinker->host);
    return shrinker->lanes && shrinker->cells.planes && shrinker->cells.out.pixels;
}

static bool decode(shrinker *shrinker) {
    jpeg_cells *cells = &shrinker->cells;
    const double budget = MAX_CORRECTION * MAX_CORRECTION * cells->out.width * cells->out.height;
    while (cells->y < cells->out.height) {
        const jpeg_run run = jpeg_lanes_next(shrinker->lanes);
        if (run.count == 0)
            return false;
        jpeg_cells_add(cells, run);
        if (cells->corrections > budget)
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

bool jpeg_shrink(const host *host, const struct jpeg_decompress_struct *jpeg, uint32_t divisor, bool is_color,
                 image *out) {
    bool is_grey = jpeg->jpeg_color_space == JCS_GRAYSCALE && jpeg->num_components == 1;
    bool has_chroma = jpeg->jpeg_color_space == JCS_YCbCr && jpeg->num_components == 3;
    if (!(is_grey || has_chroma) || jpeg->progressive_mode || jpeg->arith_code || jpeg->data_precision != 8 ||
        jpeg->comps_in_scan != jpeg->num_components || jpeg->Se != 63)
        return false;
    shrinker shrinker = {
        .host = host, .jpeg = jpeg, .cells = {.is_color = is_color, .has_avx2 = cpu_has_avx2()}};
    const bool is_done = prepare(&shrinker, divisor) && start(&shrinker) && decode(&shrinker);
    if (is_done)
        *out = crop(shrinker.cells.out, jpeg->image_width / divisor, jpeg->image_height / divisor);
    else
        host_free(host, shrinker.cells.out.pixels);
    for (size_t i = 0; i < COUNT_OF(shrinker.tables); i++)
        host_free(host, shrinker.tables[i]);
    host_free(host, shrinker.cells.planes);
    host_free(host, shrinker.lanes);
    host_free(host, shrinker.scan.data);
    return is_done;
}

/* Converts JPEG coefficients to downscaled pixels. Each 8 x 8 block becomes a few cells, and each cell is the
   mean of its part of the block. The arithmetic handles several MCUs (minimum coded units) at once, one in
   each vector lane. */
#pragma once

#include "image/image.h"
#include "image/jpeg_lanes.h"

enum {
    JPEG_MAX_MCU_CELLS = 8,          /* the most cells along one side of an MCU */
    JPEG_MAX_QUANTISER = 255,        /* as in any baseline file; it keeps every mean within an int32_t */
    JPEG_COEFFICIENT_UNIT = 1 << 16, /* a coefficient is read into the upper half of a word */
};

/* Maps a coefficient's zigzag index to its index in row order. */
extern const uint8_t JPEG_ZIGZAG[64];

typedef struct jpeg_component {
    uint32_t blocks[2], cells[2]; /* across and down: blocks per MCU, and cells per block (1, 2, 4 or 8) */
    float steps[64];              /* the quantisers in zigzag order, divided by 8 * JPEG_COEFFICIENT_UNIT */
} jpeg_component;

typedef struct jpeg_planes jpeg_planes;

typedef struct jpeg_cells {
    const jpeg_layout *layout;
    jpeg_component components[3];
    uint32_t mcu_size[2]; /* in cells */
    bool is_color;        /* correct the means, as if they were averaged in linear light */
    image out;            /* its size is a whole number of MCUs */
    uint32_t x, y;        /* the position of the next MCU in `out` */
    double corrections;   /* the sum of the squared corrections, in 8-bit steps */
    jpeg_planes *planes;
    bool has_avx2;
} jpeg_cells;

/* Allocates the working memory. Returns NULL when memory runs out. Release the result with host_free. */
jpeg_planes *jpeg_planes_create(const host *host);

/* Returns which coefficients jpeg_cells_add will read. */
jpeg_detail jpeg_cells_detail(const jpeg_cells *cells);

/* Writes the next MCUs to `out`, which must have room. */
void jpeg_cells_add(jpeg_cells *cells, jpeg_run run);

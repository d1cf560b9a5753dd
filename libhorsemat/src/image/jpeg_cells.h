/* Turns JPEG coefficients into shrunk pixels. Each block shrinks to a few cells, each the mean of its part of
   the block. The arithmetic is on several MCUs at once, one in each element of a vector. */
#pragma once

#include "image/image.h"
#include "image/jpeg_lanes.h"

enum {
    JPEG_MAX_MCU_CELLS = 8,          /* along a side of an MCU */
    JPEG_MAX_QUANTISER = 255,        /* as in any baseline file; it keeps every mean within an int32_t */
    JPEG_COEFFICIENT_UNIT = 1 << 16, /* a coefficient is read into the upper half of a word */
};

/* Gives the place in its block's rows of each coefficient. */
extern const uint8_t JPEG_ZIGZAG[64];

typedef struct jpeg_component {
    uint32_t blocks[2], cells[2]; /* across and down: in an MCU, and in a block (1, 2, 4 or 8) */
    float steps[64];              /* the quantiser over 8 units, in zigzag order */
} jpeg_component;

typedef struct jpeg_planes jpeg_planes;

typedef struct jpeg_cells {
    const jpeg_layout *layout;
    jpeg_component components[3];
    uint32_t mcu_size[2]; /* in cells */
    bool is_color;        /* corrects the means to those of linear light */
    image out;            /* a whole number of MCUs */
    uint32_t x, y;        /* of the next MCU in it */
    double corrections;   /* the sum of their squares, in 8-bit steps */
    jpeg_planes *planes;
    bool has_avx2;
} jpeg_cells;

/* Allocates the working memory. Returns NULL when memory runs out. Release the result with host_free. */
jpeg_planes *jpeg_planes_create(const host *host);

/* Returns which coefficients will be read. */
jpeg_detail jpeg_cells_detail(const jpeg_cells *cells);

/* Writes the next MCUs to `out`, which must have room. */
void jpeg_cells_add(jpeg_cells *cells, jpeg_run run);

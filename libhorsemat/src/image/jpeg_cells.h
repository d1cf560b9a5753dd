/* Turns JPEG coefficients into shrunk pixels. Each block shrinks to a few cells, each the mean of its part of
   the block. The arithmetic is on several MCUs at once, one in each element of a vector. */
#pragma once

#include "image/image.h"
#include "image/jpeg_lanes.h"

enum { JPEG_MAX_MCU_CELLS = 4 }; /* along a side of an MCU */

typedef struct jpeg_component {
    uint32_t blocks[2], cells[2]; /* across and down: in an MCU, and in a block (1, 2 or 4) */
    float steps[64];              /* an eighth of the quantiser, in rows */
    int32_t last_dc;
} jpeg_component;

typedef struct jpeg_cells {
    jpeg_component components[3];
    uint32_t component_count;
    uint32_t mcu_size[2]; /* in cells */
    bool is_color;        /* corrects the means to those of linear light */
    image out;            /* a whole number of MCUs */
    uint32_t x, y;        /* of the next MCU in it */
    double corrections;   /* the sum of their squares, in 8-bit steps */
    bool has_avx2;
} jpeg_cells;

/* Writes the next MCUs to `out`, which must have room. Returns false if a block is damaged. */
bool jpeg_cells_add(jpeg_cells *cells, jpeg_run run);

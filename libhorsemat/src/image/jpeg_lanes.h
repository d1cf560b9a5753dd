/* Decodes the Huffman codes of a baseline JPEG scan to coefficients.

   Each code's place depends on the one before, so one decoder mostly waits for its own loads. This steps
   several, called lanes, through different parts of the data in one loop. All but the first start at an
   arbitrary bit, and so decode nonsense until they fall into step, which Huffman codes soon do. A lane's
   output counts only from where the lane before it reaches the same bit in the same state. So the result is
   always that of one decoder. */
#pragma once

#include "image/huffman.h"
#include "image/jpeg_scan.h"

enum {
    JPEG_MAX_STRIDE = 512,      /* slots for an MCU */
    JPEG_RUN_SLOTS = 4096,      /* the most of a run, so that it stays in the first cache while it is used */
    JPEG_SPARE_MCUS = 8,        /* that may be read past the end of a run */
    JPEG_FEW_COEFFICIENTS = 16, /* the first ones, for JPEG_FEW */
};

/* Describes one component's blocks in an MCU. Each has 64 slots for its coefficients, in zigzag order and
   still quantised, and then perhaps 64 of padding. */
typedef struct jpeg_blocks {
    const huffman_tables *tables; /* built with `slots` - 1 as the mask */
    size_t first, count, slots;   /* the first block's slot in the MCU; the blocks; the slots of each */
} jpeg_blocks;

/* Says which coefficients of each block are read. The others may hold anything. */
typedef enum jpeg_detail { JPEG_DC_ONLY, JPEG_FEW, JPEG_ALL } jpeg_detail;

typedef struct jpeg_layout {
    jpeg_blocks components[3];
    size_t component_count;
    size_t stride; /* slots for each MCU: a power of two */
    size_t mcu_count;
    size_t restart_interval; /* in MCUs; 0 for none */
    jpeg_detail detail;
} jpeg_layout;

/* Holds successive MCUs, `stride` slots apart. Each block starts with its DC itself, not the difference. */
typedef struct jpeg_run {
    int16_t *slots;
    size_t count;
} jpeg_run;

typedef struct jpeg_lanes jpeg_lanes;

/* Returns NULL when memory runs out. The layout and the scan's data are borrowed. Release the result with
   host_free. */
jpeg_lanes *jpeg_lanes_create(const host *host, const jpeg_layout *layout, jpeg_scan scan);

/* Returns the next MCUs, which last until the next call. There must be one left. The run is empty if the data
   is damaged or ends too soon. */
jpeg_run jpeg_lanes_next(jpeg_lanes *lanes);

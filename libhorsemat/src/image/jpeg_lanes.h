/* Decodes the Huffman codes of a baseline JPEG scan to coefficients.

   Each code's position depends on the code before it, so a single decoder spends most of its time waiting for
   loads. This module interleaves several decoders, called lanes, on different parts of the data. Every lane
   but the first starts at an arbitrary bit, and so decodes garbage until it synchronises, which Huffman codes
   soon do. A lane's output is used only from the point where the previous lane reaches the same bit in the
   same state. The result is therefore always that of a single decoder.

   A slot is the place of one coefficient in the output. */
#pragma once

#include "image/huffman.h"
#include "image/jpeg_scan.h"

enum {
    JPEG_MAX_STRIDE = 512,      /* the most slots in one MCU */
    JPEG_RUN_SLOTS = 4096,      /* the most slots in one run, so that it stays in the L1 cache */
    JPEG_SPARE_MCUS = 8,        /* the MCUs that may be read past the end of a run */
    JPEG_FEW_COEFFICIENTS = 16, /* the number of coefficients that JPEG_FEW reads */
};

/* Describes one component's blocks in an MCU. Each block has 64 slots for its quantised coefficients, in
   zigzag order, and may be followed by 64 slots of padding. */
typedef struct jpeg_blocks {
    const huffman_tables *tables; /* built with `slots` - 1 as the mask */
    /* The first block's slot in the MCU, the number of blocks, and the slots per block. */
    size_t first, count, slots;
} jpeg_blocks;

/* Says which coefficients of each block are needed. The others are left undefined. */
typedef enum jpeg_detail { JPEG_DC_ONLY, JPEG_FEW, JPEG_ALL } jpeg_detail;

typedef struct jpeg_layout {
    jpeg_blocks components[3];
    size_t component_count;
    size_t stride; /* the slots per MCU, which is a power of two */
    size_t mcu_count;
    size_t restart_interval; /* in MCUs; 0 for none */
    jpeg_detail detail;
} jpeg_layout;

/* Consecutive MCUs, `stride` slots apart. Each block starts with its DC value, and not with the
   difference. */
typedef struct jpeg_run {
    int16_t *slots;
    size_t count;
} jpeg_run;

typedef struct jpeg_lanes jpeg_lanes;

/* Creates a decoder, which borrows the layout and the scan's data. Release it with host_free. Returns NULL
   when memory runs out. */
jpeg_lanes *jpeg_lanes_create(const host *host, const jpeg_layout *layout, jpeg_scan scan);

/* Returns the next run of MCUs, which is valid until the next call. At least one MCU must be left. The run is
   empty if the data is damaged or truncated. */
jpeg_run jpeg_lanes_next(jpeg_lanes *lanes);

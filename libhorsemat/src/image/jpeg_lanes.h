/* Decodes the Huffman codes of a baseline JPEG scan to coefficients.

   Each code's place depends on the one before, so one decoder mostly waits for its own loads. This steps
   several, called lanes, through different parts of the data in one loop. All but the first start at an
   arbitrary bit, and so decode nonsense until they fall into step, which Huffman codes soon do. A lane's
   output counts only from where the lane before it reaches the same bit in the same state. So the result is
   always that of one decoder. */
#pragma once

#include "core/host.h"
#include "image/huffman.h"

enum {
    JPEG_LANES = 3,           /* more do not fit in x86-64's registers */
    JPEG_MAX_BLOCKS = 8,      /* in an MCU */
    JPEG_PADDING = 8,         /* bytes that are read past the end of the data */
    JPEG_SPARE_MCUS = 8,      /* that may be read past the end of a run */
    JPEG_DAMAGED = INT16_MIN, /* replaces the DC difference of a block that is invalid */
};

/* Holds the codes for one block of the MCU. */
typedef struct jpeg_block_codes {
    const huffman *dc, *ac;
} jpeg_block_codes;

/* Holds successive MCUs, `stride` coefficients apart. A block has 64 in zigzag order, still quantised, of
   which the first is the DC difference. */
typedef struct jpeg_run {
    const int16_t *coefficients;
    size_t count, stride;
} jpeg_run;

/* Holds the data between two markers, without its byte stuffing. */
typedef struct jpeg_segment {
    const uint8_t *data;
    size_t bit, bit_count;
    size_t mcus_left;
} jpeg_segment;

typedef struct jpeg_lanes jpeg_lanes;

/* Returns NULL when memory runs out. The tables are borrowed. Release the result with host_free. */
jpeg_lanes *jpeg_lanes_create(const host *host, const jpeg_block_codes *blocks, size_t count);

/* Decodes a segment's next MCUs, and moves past them. Returns the number of runs, which last until the next
   call, or 0 if the data ends too soon. The segment must have an MCU left. */
size_t jpeg_lanes_decode(jpeg_lanes *lanes, jpeg_segment *segment, jpeg_run runs[JPEG_LANES]);

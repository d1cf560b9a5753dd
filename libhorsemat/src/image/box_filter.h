/* Averages square blocks of 8-bit pixels in integer arithmetic. This is the sink's fast path, which serves
   nearly all maps and all their mips. */
#pragma once

#include "image/image.h"

/* In the colour sums, linear light runs from 0 to BOX_WHITE. */
enum { BOX_WHITE = 1 << 16, BOX_MAX_SIDE = 16 };

typedef struct box {
    uint32_t side;     /* the side of a block: a power of two, at least 2 */
    uint32_t channels; /* the source's channels: 1, 3 or 4 */
    uint32_t width;    /* the result's width; it has 4 channels, or 1 for grey data */
    bool use_avx2;
    const uint32_t *linear; /* a table from an sRGB sample to linear light; NULL for data */
    const uint8_t *encoded; /* a table from linear light, in steps of 4, to sRGB */
    void *sums;   /* zeroed, with room for a uint32_t for each sample of a source row, and four more */
    bool is_deep; /* the result is 16-bit RGBA; only for RGB or RGBA data, and `side` may then be 1 */
} box;

void box_add_row(const box *box, const uint8_t *row);

/* Writes one output row and zeroes the sums. Call it after every `side` rows. */
void box_emit_row(const box *box, uint8_t *row);

/* Averages 2 x 2 blocks of 16-bit RGBA. `out` must be allocated, at exactly half the source's width and
   height. */
void box_halve_deep(const image *source, const image *out);

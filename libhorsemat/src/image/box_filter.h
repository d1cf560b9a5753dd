/* Averaging squares of 8-bit pixels in whole numbers: the sink's way for nearly all maps, and for all their
 * mips. */
#pragma once

#include "image/image.h"

/* Linear light, as the colour sums hold it, runs from 0 to this. */
enum { BOX_WHITE = 1 << 16, BOX_MAX_SIDE = 16 };

typedef struct box {
    uint32_t side;     /* of a square: a power of two from 2 */
    uint32_t channels; /* of the source: 1, 3 or 4 */
    uint32_t width;    /* of the result, which has 4 channels, or 1 for grey data */
    bool use_avx2;
    const uint32_t *linear; /* from an sRGB sample; NULL for data */
    const uint8_t *encoded; /* from linear light, in steps of 4 */
    void *sums; /* zeroed, with room for a uint32_t for each sample of a source row, and four more */
} box;

void box_add_row(const box *box, const uint8_t *row);

/* After `side` rows. It zeroes the sums. */
void box_emit_row(const box *box, uint8_t *row);

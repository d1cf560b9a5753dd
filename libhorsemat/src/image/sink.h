/* A sink receives a decoder's rows, and converts and downscales them as they arrive, with an exact box
   filter. So a large map never has to be in memory at its full size. */
#pragma once

#include "image/box_filter.h"

/* Samples are clamped to this, so that sums of the brightest floats stay finite. */
#define SINK_MAX_SAMPLE 1e30f

typedef struct sink {
    const host *host;
    image_request request;
    image out;        /* to choose the output's size, set its width and height before sink_begin */
    bool is_for_file; /* `out` also has a chosen sample type, and integer colour stays sRGB at any depth */
    /* If the file's block_format has a bit in `block_formats`, a decoder may store its compressed levels in
       `kept`, and add no rows. */
    uint32_t block_formats;
    struct mips *kept;

    image source; /* the source's size and format, without pixels */
    uint32_t rows_in, rows_out;
    float *sums;      /* the output row that is being summed, in linear light, at the source's width */
    float *averages;  /* that row at the output's width */
    float *linear;    /* a table from an sRGB sample to linear light */
    uint8_t *encoded; /* a table from linear light to 8-bit sRGB */
    box box;          /* the integer fast path, which is used if its side is not 0 */
    uint32_t box_linear[256];
} sink;

/* Returns the output size for a source side of `length`. */
uint32_t sink_side(const sink *sink, uint32_t length);

/* Checks the source's size against the limits, and then allocates the output. */
hm_status sink_begin(sink *sink, uint32_t width, uint32_t height, uint32_t channels, hm_sample_type type);

/* Takes the next row, in the machine's byte order. */
void sink_add_row(sink *sink, const void *row);

/* Calls sink_begin, and adds every row of the image. */
hm_status sink_add_image(sink *sink, const image *source);

/* Works like sink_add_image, and frees the image. If its pixels need no conversion, they become the output
   without a copy. */
hm_status sink_take_image(sink *sink, image *source);

/* Frees the sink, and moves its image to `out` if `status` is HM_OK. Returns `status`. */
hm_status sink_end(sink *sink, hm_status status, image *out);

/* A sink receives a decoder's rows. The sink converts and shrinks them as they come, with an exact box
   filter, so a large map is never held whole in its final form. */
#pragma once

#include "image/box_filter.h"

typedef struct sink {
    const host *host;
    image_request request;
    image out;        /* set its width and height before sink_begin to choose them */
    bool is_for_file; /* `out` has its sample type too, and integer colour stays sRGB at any depth */
    /* In place of rows, a decoder may put its file's levels in `kept`, if their block_format has a bit here.
     */
    uint32_t block_formats;
    struct mips *kept;

    image source; /* without pixels */
    uint32_t rows_in, rows_out;
    float *sums;      /* the output row being gathered, in linear light, still at the source's width */
    float *averages;  /* the same at the output's width */
    float *linear;    /* a table from an sRGB sample to linear light */
    uint8_t *encoded; /* a table from linear light to 8-bit sRGB */
    box box;          /* the integer fast path, which is used if it has a side */
    uint32_t box_linear[256];
} sink;

/* Returns the size that a side of `length` will come out at. */
uint32_t sink_side(const sink *sink, uint32_t length);

/* Checks the source's size against the limits, and then allocates the output. */
hm_status sink_begin(sink *sink, uint32_t width, uint32_t height, uint32_t channels, hm_sample_type type);

/* Takes the next row, in the machine's byte order. */
void sink_add_row(sink *sink, const void *row);

/* Calls sink_begin, and adds every row of the image. */
hm_status sink_add_image(sink *sink, const image *source);

/* Does the same, and releases the image. Its pixels become the output if they need no change. */
hm_status sink_take_image(sink *sink, image *source);

/* Frees the sink, and hands over its image if `status` is HM_OK. Returns `status`. */
hm_status sink_end(sink *sink, hm_status status, image *out);

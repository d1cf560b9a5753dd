/* Applies and undoes the row filters of the PNG specification, section 9. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVERAGE, PNG_FILTER_PAETH };

/* A band is this many rows, which are unfiltered together. Each row has a margin of this many bytes on both
   sides. */
enum { PNG_BAND_ROWS = 32, PNG_ROW_MARGIN = 8 * PNG_BAND_ROWS + 64 };

typedef struct png_band {
    /* The first row. The row before it must be unfiltered already, or zero. The margin before each row must
       be zero. */
    uint8_t *rows;
    size_t pitch, size; /* in bytes */
    size_t step;        /* the bytes per pixel, 1 to 8 */
    uint8_t filters[PNG_BAND_ROWS];
} png_band;

/* Applies the Paeth filter to `height` rows of `size` bytes, with `step` bytes per pixel. Each row of `out`
   starts with its filter type. */
void png_filter_paeth(const uint8_t *pixels, size_t size, size_t step, size_t height, uint8_t *out);

/* Unfilters a band in place. It may write to the margins after the rows. */
void png_unfilter(const png_band *band, bool use_avx2);

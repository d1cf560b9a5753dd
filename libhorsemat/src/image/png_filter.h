/* Applies and undoes the row filters of the PNG specification, section 9. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVERAGE, PNG_FILTER_PAETH };

/* A band has this many rows. Each has room before and after it. */
enum { PNG_BAND_ROWS = 32, PNG_ROW_MARGIN = 8 * PNG_BAND_ROWS + 64 };

typedef struct png_band {
    uint8_t *rows; /* the first row. The one above it is already unfiltered, or zeros, and every margin before
                      is zeros */
    size_t pitch, size; /* in bytes */
    size_t step;        /* the bytes in a pixel, 1 to 8 */
    uint8_t filters[PNG_BAND_ROWS];
} png_band;

/* Applies the Paeth filter to `height` rows of `size` bytes, with `step` in a pixel. Each row of `out` starts
 * with its filter's byte. */
void png_filter_paeth(const uint8_t *pixels, size_t size, size_t step, size_t height, uint8_t *out);

/* Unfilters a band in place. It may write to the margins after the rows. */
void png_unfilter(const png_band *band, bool use_avx2);

/* Undoes the row filters of the PNG specification, section 9. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVERAGE, PNG_FILTER_PAETH };

/* Every row must be followed by this many bytes that may be read, and in `out` overwritten. */
enum { PNG_ROW_SLACK = 8 };

/* `above` is the previous result, or zeros. `step` is the bytes in a pixel, 1 to 8. False for an unknown
   filter. */
bool png_unfilter(int filter, const uint8_t *row, const uint8_t *above, uint8_t *out, size_t size,
                  size_t step);

/* The same without SIMD. */
bool png_unfilter_portable(int filter, const uint8_t *row, const uint8_t *above, uint8_t *out, size_t size,
                           size_t step);

/* Compresses the filtered rows of an 8-bit RGBA image to a zlib stream (RFC 1950 and 1951). It looks for
 * matches only at whole pixels, which makes it two to four times as fast as a general compressor. */
#pragma once

#include "core/buffer.h"
#include "image/image.h"

/* Returns whether an image is of the right format, and likely to compress about as well as by a general
 * compressor. */
bool png_deflate_suits(const image *image);

/* Appends the stream to `out`. Each row is a filter byte and `width` pixels. */
hm_status png_deflate(const uint8_t *rows, size_t width, size_t height, buffer *out);

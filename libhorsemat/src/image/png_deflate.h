/* Compresses the filtered rows of an 8-bit RGBA image to a zlib stream (RFC 1950 and 1951). It looks for
   matches only at whole pixels, which makes it three to five times as fast as a general compressor. */
#pragma once

#include "core/buffer.h"

#include <stdint.h>

/* The stream is a single block, and all its matches are held in memory, so larger images are left to
   libdeflate. */
enum { PNG_DEFLATE_MAX_PIXELS = 1 << 20 };

/* Appends the stream to `out`. Each row is a filter byte and `width` pixels. `runs_only` skips the search for
   other matches. */
hm_status png_deflate(const uint8_t *rows, size_t width, size_t height, bool runs_only, buffer *out);

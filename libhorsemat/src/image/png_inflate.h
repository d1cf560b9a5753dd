/* Decompresses a zlib stream (RFC 1950 and 1951) incrementally. Unlike libdeflate, it takes its input in
   pieces, and never holds the whole output. It also decodes two literals with one lookup, which matters
   because the filtered rows of a texture are mostly literals. */
#pragma once

#include "core/host.h"

#include <stdint.h>

/* Supplies the compressed stream. `next` returns a piece and sets its size, or returns NULL at the end. */
typedef struct png_source {
    const uint8_t *(*next)(void *user, size_t *size);
    void *user;
} png_source;

typedef struct png_inflater png_inflater;

/* Makes an inflater for reads of up to `max_read` bytes. Returns NULL when memory runs out. Release the
   result with host_free. */
png_inflater *png_inflater_create(const host *host, png_source source, size_t max_read);

/* Returns the next `size` bytes, which are valid until the next call. Returns NULL if the stream is damaged
   or too short. */
const uint8_t *png_inflater_read(png_inflater *inflater, size_t size);

/* Returns whether the stream ends within `spare` more bytes, with the right checksum. */
bool png_inflater_finish(png_inflater *inflater, size_t spare);

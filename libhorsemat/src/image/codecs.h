/* The file formats. A decoder is given a whole file that starts with its signature. */
#pragma once

#include "image/sink.h"

#define FAIL_TRUNCATED(format) FAIL(HM_ERROR_INVALID_DATA, "the %s file is cut short", format)

hm_status png_decode(const uint8_t *data, size_t size, sink *sink);
hm_status jpeg_decode(const uint8_t *data, size_t size, sink *sink);
hm_status bmp_decode(const uint8_t *data, size_t size, sink *sink);
hm_status radiance_decode(const uint8_t *data, size_t size, sink *sink);
hm_status exr_decode(const uint8_t *data, size_t size, sink *sink);

/* TGA, and the PNGs that png_decode has no fast path for. `format` is for messages. */
hm_status stb_decode(const uint8_t *data, size_t size, const char *format, sink *sink);

/* TGA has no signature, so this judges whether the header makes sense. */
bool stb_recognizes(const uint8_t *data, size_t size);

hm_status png_encode(const image *image, buffer *file);
hm_status exr_encode(const image *image, buffer *file);

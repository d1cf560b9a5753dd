/* Declares the decoder and encoder of each file format. A decoder is given a whole file, whose signature has
   been checked. */
#pragma once

#include "image/sink.h"

#define FAIL_TRUNCATED(format) FAIL(HM_ERROR_INVALID_DATA, "the %s file is cut short", format)
#define FAIL_TOO_LITTLE_DATA(format) \
    FAIL(HM_ERROR_INVALID_DATA, "the %s file has too little data for its size", format)
#define FAIL_LAYERED(format) \
    FAIL(HM_ERROR_UNSUPPORTED, "the %s file is an array, a cube or a volume; give each layer a file", format)
#define TEXEL_FORMATS_READ "use BC1 to BC5, BC7, or channels of 8 bits, 16 bits or 32-bit floats"

static inline uint64_t little_endian(const uint8_t *at, size_t size) {
    uint64_t number = 0;
    while (size-- > 0)
        number = number << 8 | at[size];
    return number;
}

static inline uint32_t u32_at(const uint8_t *data, size_t at) {
    return (uint32_t)little_endian(data + at, 4);
}

/* Decodes a file of any format, with our decoder or else the host's. */
hm_status codecs_decode(const uint8_t *data, size_t size, sink *sink);

hm_status png_decode(const uint8_t *data, size_t size, sink *sink);
hm_status jpeg_decode(const uint8_t *data, size_t size, sink *sink);
hm_status bmp_decode(const uint8_t *data, size_t size, sink *sink);
hm_status radiance_decode(const uint8_t *data, size_t size, sink *sink);
hm_status exr_decode(const uint8_t *data, size_t size, sink *sink);
hm_status dds_decode(const uint8_t *data, size_t size, sink *sink);
hm_status ktx2_decode(const uint8_t *data, size_t size, sink *sink);

/* Decodes TGA, and the PNGs that png_decode has no fast path for. `format` is for messages. */
hm_status stb_decode(const uint8_t *data, size_t size, const char *format, sink *sink);

/* Returns whether the header is plausible for a TGA file, since that format has no signature. */
bool stb_recognizes(const uint8_t *data, size_t size);

hm_status png_encode(const image *image, buffer *file);
hm_status exr_encode(const image *image, buffer *file);

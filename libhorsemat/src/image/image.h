/* Defines images in memory, and reads and writes image files. Pixels are top row first, with straight alpha.
   An error message gives the cause, and the caller adds the file's name. */
#pragma once

#include "core/buffer.h"

enum { IMAGE_MAX_SIDE = 32768, IMAGE_MAX_PIXELS = 16384 * 16384, IMAGE_MAX_LEVELS = 16 };
#define IMAGE_MAX_FILE_SIZE ((size_t)2047 << 20)

typedef struct image {
    void *pixels; /* tightly packed */
    uint32_t width, height;
    uint32_t channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA */
    hm_sample_type type;
} image;

/* Says how to decode an image. The result has 4 channels, or 1 if it is grey data, and keeps its bit depth.
   8-bit colour stays sRGB, and 16-bit colour becomes linear. Floats are always linear. */
typedef struct image_request {
    uint32_t limit; /* each side is downscaled to at most this; 0 for no limit */
    bool srgb;      /* it is colour, and is averaged in linear light */
    bool cutout;    /* alpha is coverage, so colour is weighted by it */
    bool normal;    /* it holds unit vectors, so averages are renormalised */
    bool widen;     /* give 4 channels even for grey data */
    bool as_is;     /* keep the channels of an integer file; only without the options above */
    bool deep;      /* give 16 bits for 8-bit RGB data, so that averages keep their fractions */
    bool exact;     /* decode a JPEG at full size, since a scaled decode is too coarse for `deep` */
} image_request;

static inline size_t image_sample_size(hm_sample_type type) {
    return (size_t)1 << type;
}

static inline size_t image_row_size(const image *image) {
    return (size_t)image->width * image->channels * image_sample_size(image->type);
}

static inline size_t image_size(const image *image) {
    return image_row_size(image) * image->height;
}

/* These read and write one sample. Integer samples represent 0 to 1, and `value` must then be in that
   range. */
static inline float image_get(const image *image, size_t index) {
    if (image->type == HM_SAMPLE_U8)
        return (float)((const uint8_t *)image->pixels)[index] / UINT8_MAX;
    if (image->type == HM_SAMPLE_U16)
        return (float)((const uint16_t *)image->pixels)[index] / UINT16_MAX;
    return ((const float *)image->pixels)[index];
}

static inline void image_set(const image *image, size_t index, float value) {
    if (image->type == HM_SAMPLE_U8)
        ((uint8_t *)image->pixels)[index] = (uint8_t)(int)(value * UINT8_MAX + 0.5f);
    else if (image->type == HM_SAMPLE_U16)
        ((uint16_t *)image->pixels)[index] = (uint16_t)(int)(value * UINT16_MAX + 0.5f);
    else
        ((float *)image->pixels)[index] = value;
}

hm_status image_check_size(uint64_t width, uint64_t height);
uint64_t image_hash(const image *image);
void image_free(const host *host, image *image);

/* These decode an image file. They detect the format from its contents, and not from its name. */
hm_status image_decode(const host *host, const void *data, size_t size, image_request request, image *out);
hm_status image_load(const host *host, const char *path, image_request request, image *out);

/* Converts and downscales pixels in memory, in the same way as image_decode. */
hm_status image_convert(const host *host, const image *source, image_request request, image *out);

/* Downscales a decoded image to any size that is no larger. `request` must be the one that it was decoded
   with. */
hm_status image_shrink(const host *host, const image *source, image_request request, uint32_t width,
                       uint32_t height, image *out);

/* Implements hm_image_shrink. `out` must already have the width, height and sample type of the result. */
hm_status image_shrink_for_file(const host *host, const image *source, image_request request, image *out);

/* Appends a PNG for integer samples, and an EXR for floats. */
hm_status image_encode(const image *image, buffer *file);

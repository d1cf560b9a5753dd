/* Defines pixels in memory, top row first, with straight alpha, and reads and writes them as files. Messages
   give the cause and leave the file's name to the caller. */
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

/* Says what a decoded image is for. The result has 4 channels, or 1 if it is grey data, and keeps its depth.
   Colour stays sRGB at 8 bits, and becomes linear at 16. Floats are linear either way. */
typedef struct image_request {
    uint32_t limit; /* each side is shrunk to at most this; 0 for no limit */
    bool srgb;      /* colour, which is averaged in linear light */
    bool cutout;    /* alpha is coverage, so hidden texels must not tint an average */
    bool normal;    /* unit vectors, whose averages are made unit length again */
    bool widen;     /* 4 channels even for grey data */
    bool as_is;     /* integer samples keep the file's channels; only with none of the above */
    bool deep;      /* 8-bit RGB data becomes 16-bit, so that averages keep their fractions */
    bool exact;     /* a JPEG is decoded whole, and not at a scale, which would rule out `deep` */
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

/* These read and write one sample. Integers stand for the range from 0 to 1, which a value must be in. */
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

/* These decode an image file. They tell its format from its bytes, not from its name. */
hm_status image_decode(const host *host, const void *data, size_t size, image_request request, image *out);
hm_status image_load(const host *host, const char *path, image_request request, image *out);

/* Treats pixels from memory as image_decode treats a file's. */
hm_status image_convert(const host *host, const image *source, image_request request, image *out);

/* Averages a decoded image to any size that is no larger. `request` is the one it was decoded with. */
hm_status image_shrink(const host *host, const image *source, image_request request, uint32_t width,
                       uint32_t height, image *out);

/* Averages an image for a file, as hm_image_shrink does. `out` must already hold the size and sample type
   that are wanted. */
hm_status image_shrink_for_file(const host *host, const image *source, image_request request, image *out);

/* Appends a PNG for integer samples, and an EXR for floats. */
hm_status image_encode(const image *image, buffer *file);

/* Writes OpenEXR with tinyexr. */
#include "image/codecs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tinyexr.h>

/* Returns whether a half holds a float exactly: it has 11 significant bits, down to a step of 2^-24. */
static bool is_half(float value) {
    int exponent;
    (void)frexpf(value, &exponent);
    float steps = ldexpf(value, MIN(11 - exponent, 24));
    return fabsf(value) <= 65504 && steps == truncf(steps);
}

/* Encodes one plane for each letter of `names`. The format requires the names in alphabetical order. */
static hm_status encode_planes(const image *image, const char *names, float **planes, bool as_half,
                               buffer *file) {
    EXRChannelInfo channels[4] = {0};
    int given[4], stored[4], count = (int)strlen(names);
    for (int i = 0; i < count; i++) {
        channels[i].name[0] = names[i];
        given[i] = TINYEXR_PIXELTYPE_FLOAT;
        stored[i] = as_half ? TINYEXR_PIXELTYPE_HALF : TINYEXR_PIXELTYPE_FLOAT;
    }
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = count;
    header.channels = channels;
    header.pixel_types = given;
    header.requested_pixel_types = stored;
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    EXRImage planar;
    InitEXRImage(&planar);
    planar.num_channels = count;
    planar.images = (unsigned char **)planes;
    planar.width = (int)image->width;
    planar.height = (int)image->height;

    unsigned char *bytes = NULL;
    size_t size = SaveEXRImageToMemory(&planar, &header, &bytes, NULL);
    buffer_add_bytes(file, bytes, size);
    free(bytes);
    return size ? buffer_status(file) : FAIL_MEMORY();
}

/* Keeps the image's channels, except that grey with alpha becomes RGBA. An image without alpha is stored as
   half floats if that is lossless. */
hm_status exr_encode(const image *image, buffer *file) {
    static const struct {
        const char *names;
        uint8_t sources[4];
    } LAYOUTS[] = {{"Y", {0}}, {"ABGR", {1, 0, 0, 0}}, {"BGR", {2, 1, 0}}, {"ABGR", {3, 2, 1, 0}}};
    const char *names = LAYOUTS[image->channels - 1].names;
    size_t count = (size_t)image->width * image->height;
    float *samples = host_alloc_raw(file->host, strlen(names) * count * sizeof(float)), *planes[4];
    if (!samples)
        return FAIL_MEMORY();
    bool as_half = image->channels % 2;
    for (size_t c = 0; names[c]; c++) {
        const float *from = (const float *)image->pixels + LAYOUTS[image->channels - 1].sources[c];
        planes[c] = samples + c * count;
        for (size_t i = 0; i < count; i++) {
            planes[c][i] = from[i * image->channels];
            as_half = as_half && is_half(planes[c][i]);
        }
    }
    hm_status status = encode_planes(image, names, planes, as_half, file);
    host_free(file->host, samples);
    return status;
}

/* Reads and writes OpenEXR with tinyexr. */
#include "image/codecs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tinyexr.h>

/* Deflate compresses by at most 1,032 to 1, and a sample has at least two bytes. */
enum { MAX_SAMPLES_PER_BYTE = 1024 };

static hm_status fail_with(const char *cause) {
    int length = cause ? (int)strcspn(cause, "\n") : 0;
    status_set_message("the EXR file is damaged, cut short or of a kind that is not supported: %.*s", length,
                       cause ? cause : "");
    FreeEXRErrorMessage(cause);
    return HM_ERROR_INVALID_DATA;
}

/* Returns false if the header has a "type" attribute that contradicts its flags. tinyexr aborts on such a
   file. */
static bool has_type(const uint8_t *data, size_t size, const char *expected) {
    for (size_t at = 8; at < size && data[at];) {
        const char *name = (const char *)data + at;
        for (int strings = 0; strings < 2 && at < size; at++) /* skip the attribute's name and type */
            strings += !data[at];
        if (size - at < 4 || u32_at(data, at) > size - at - 4)
            return true; /* tinyexr reports this truncation itself */
        size_t length = u32_at(data, at);
        at += 4;
        if (strcmp(name, "type") == 0 &&
            (length != strlen(expected) || memcmp(data + at, expected, length) != 0))
            return false;
        at += length;
    }
    return true;
}

static hm_status check_channels(const EXRHeader *header) {
    int colors = 0;
    for (int i = 0; i < header->num_channels; i++) {
        const char *name = header->channels[i].name;
        if (header->channels[i].pixel_type == TINYEXR_PIXELTYPE_UINT && strlen(name) == 1)
            return FAIL(HM_ERROR_UNSUPPORTED, "the EXR file holds integers; save it as half or float");
        colors += strlen(name) == 1 && strchr("RGB", *name);
    }
    if (header->num_channels != 1 && colors != 3)
        return FAIL(HM_ERROR_UNSUPPORTED, "the EXR file has neither one channel, nor R, G and B");
    return HM_OK;
}

static hm_status check_header(const uint8_t *data, size_t size, int *channels, bool *is_flipped) {
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, data, size) != TINYEXR_SUCCESS)
        return fail_with(NULL);
    if (version.multipart || version.non_image)
        return FAIL(HM_ERROR_UNSUPPORTED,
                    "the EXR file is deep or has several parts; save it as a flat image");
    if (!has_type(data, size, version.tiled ? "tiledimage" : "scanlineimage"))
        return FAIL(HM_ERROR_INVALID_DATA, "the EXR file is damaged: its type is wrong");
    EXRHeader header;
    InitEXRHeader(&header);
    const char *cause = NULL;
    hm_status status;
    if (ParseEXRHeaderFromMemory(&header, &version, data, size, &cause) == TINYEXR_SUCCESS) {
        *channels = header.num_channels;
        *is_flipped = !header.tiled && header.line_order == 1;
        EXRBox2i box = header.data_window;
        uint64_t width = (uint64_t)((int64_t)box.max_x - box.min_x + 1),
                 height = (uint64_t)((int64_t)box.max_y - box.min_y + 1);
        status = image_check_size(width, height);
        if (status == HM_OK && width * height * (uint64_t)header.num_channels / MAX_SAMPLES_PER_BYTE > size)
            status = FAIL_TRUNCATED("EXR");
        if (status == HM_OK)
            status = check_channels(&header);
    } else if (cause && strstr(cause, "ompression")) {
        FreeEXRErrorMessage(cause);
        status =
            FAIL(HM_ERROR_UNSUPPORTED, "the EXR file's compression is not supported; use ZIP, PIZ or RLE");
    } else {
        status = fail_with(cause);
    }
    FreeEXRHeader(&header);
    return status;
}

hm_status exr_decode(const uint8_t *data, size_t size, sink *sink) {
    int width, height, channels = 0;
    bool is_flipped = false; /* tinyexr flips an image whose rows are stored bottom first */
    TRY(check_header(data, size, &channels, &is_flipped));
    float *pixels = NULL;
    const char *cause = NULL;
    if (LoadEXRFromMemory(&pixels, &width, &height, data, size, &cause) != TINYEXR_SUCCESS)
        return fail_with(cause);
    image decoded = {pixels, (uint32_t)width, (uint32_t)height, 4, HM_SAMPLE_F32};
    if (channels == 1) { /* tinyexr copies a lone channel into alpha too */
        decoded.channels = 1;
        for (size_t i = 0; i < (size_t)decoded.width * decoded.height; i++)
            pixels[i] = pixels[4 * i];
    }
    hm_status status = sink_begin(sink, decoded.width, decoded.height, decoded.channels, decoded.type);
    for (size_t y = 0; status == HM_OK && y < decoded.height; y++)
        sink_add_row(sink,
                     (char *)pixels + (is_flipped ? decoded.height - 1 - y : y) * image_row_size(&decoded));
    free(pixels);
    return status;
}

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

#include "image/image.h"

#include "core/files.h"
#include "core/map.h"
#include "image/codecs.h"

#include <inttypes.h>
#include <string.h>

#define READABLE "PNG, JPEG, TGA, BMP, HDR, EXR, DDS or KTX2"

/* A format that is recognised but not supported has no decoder, and its error message names it. */
static const struct {
    const char *signature;
    hm_status (*decode)(const uint8_t *data, size_t size, sink *sink);
    const char *refusal;
} FORMATS[] = {
    {"\x89PNG", png_decode, NULL},
    {"\xFF\xD8\xFF", jpeg_decode, NULL},
    {"#?", radiance_decode, NULL},
    {"\x76\x2F\x31\x01", exr_decode, NULL},
    {"BM", bmp_decode, NULL},
    {"DDS ", dds_decode, NULL},
    {"\xABKTX 20", ktx2_decode, NULL},
    {"version https://git-lfs", NULL, "it is a Git LFS pointer, not the image; run `git lfs pull`"},
    {"II*", NULL, "it is a TIFF; save it as " READABLE},
    {"MM", NULL, "it is a TIFF; save it as " READABLE},
    {"GIF8", NULL, "it is a GIF; save it as " READABLE},
    {"RIFF", NULL, "it is a WebP; save it as " READABLE},
    {"8BPS", NULL, "it is a Photoshop document; save it as " READABLE},
    {"\xABKTX", NULL, "it is a KTX 1; save it as " READABLE},
};

hm_status image_check_size(uint64_t width, uint64_t height) {
    if (width == 0 || height == 0)
        return FAIL(HM_ERROR_INVALID_DATA, "the image has no pixels");
    if (width > IMAGE_MAX_SIDE || height > IMAGE_MAX_SIDE || width * height > IMAGE_MAX_PIXELS)
        return FAIL(HM_ERROR_LIMIT,
                    "the image is %" PRIu64 " x %" PRIu64 ", past the limit of %d a side and %d pixels",
                    width, height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
    return HM_OK;
}

uint64_t image_hash(const image *image) {
    const uint32_t shape[] = {image->width, image->height, image->channels, image->type};
    return hash_bytes(hash_bytes(0, shape, sizeof shape), image->pixels, image_size(image));
}

void image_free(const host *host, image *image) {
    host_free(host, image->pixels);
    image->pixels = NULL;
}

static hm_status decode(const uint8_t *data, size_t size, sink *sink) {
    if (size == 0)
        return FAIL(HM_ERROR_INVALID_DATA, "the file is empty");
    if (size > IMAGE_MAX_FILE_SIZE)
        return FAIL_FILE_TOO_LARGE(IMAGE_MAX_FILE_SIZE);
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        size_t length = strlen(FORMATS[i].signature);
        if (size >= length && memcmp(data, FORMATS[i].signature, length) == 0)
            return FORMATS[i].decode ? FORMATS[i].decode(data, size, sink)
                                     : FAIL(HM_ERROR_UNSUPPORTED, "%s", FORMATS[i].refusal);
    }
    if (stb_recognizes(data, size))
        return stb_decode(data, size, "TGA", sink);
    return FAIL(HM_ERROR_UNSUPPORTED, "it is not a " READABLE " image");
}

/* The state of one call to the host's decoder. If the host does not answer, the status stays the library's
   own error. */
typedef struct host_decoding {
    sink *sink;
    hm_status status;
    bool is_answered;
} host_decoding;

static void receive(void *state, const hm_image *given, const char *error) {
    host_decoding *decoding = state;
    if (decoding->is_answered)
        return;
    decoding->is_answered = true;
    if (!given) {
        decoding->status = FAIL(HM_ERROR_INVALID_DATA, "%s", error ? error : "the host cannot decode it");
    } else if (!given->pixels || given->channels > 4 || (uint32_t)given->type > HM_SAMPLE_F32) {
        decoding->status = FAIL(HM_ERROR_INVALID_ARGUMENT, "the host's decoder gave an invalid image");
    } else {
        const uint32_t channels = given->channels ? given->channels : 4;
        const image decoded = {given->pixels, given->width, given->height, channels, given->type};
        decoding->status = sink_add_image(decoding->sink, &decoded);
    }
}

hm_status codecs_decode(const uint8_t *data, size_t size, sink *sink) {
    const host *host = sink->host;
    host_decoding decoding = {.sink = sink, .status = decode(data, size, sink)};
    if (decoding.status == HM_ERROR_UNSUPPORTED && host->decode_image && !sink->out.pixels)
        host->decode_image(host->user, data, size, receive, &decoding);
    return decoding.status;
}

hm_status image_decode(const host *host, const void *data, size_t size, image_request request, image *out) {
    sink sink = {.host = host, .request = request};
    return sink_end(&sink, codecs_decode(data, size, &sink), out);
}

hm_status image_load(const host *host, const char *path, image_request request, image *out) {
    buffer file = {.host = host};
    hm_status status = files_read(path, IMAGE_MAX_FILE_SIZE, &file);
    if (status == HM_OK)
        status = image_decode(host, file.data, file.size, request, out);
    buffer_free(&file);
    return status;
}

hm_status image_convert(const host *host, const image *source, image_request request, image *out) {
    sink sink = {.host = host, .request = request};
    return sink_end(&sink, sink_add_image(&sink, source), out);
}

hm_status image_shrink(const host *host, const image *source, image_request request, uint32_t width,
                       uint32_t height, image *out) {
    request.srgb &= source->type == HM_SAMPLE_U8;
    sink sink = {.host = host, .request = request, .out = {.width = width, .height = height}};
    return sink_end(&sink, sink_add_image(&sink, source), out);
}

hm_status image_shrink_for_file(const host *host, const image *source, image_request request, image *out) {
    request.widen = true;
    sink sink = {.host = host, .request = request, .is_for_file = true, .out = *out};
    return sink_end(&sink, sink_add_image(&sink, source), out);
}

hm_status image_encode(const image *image, buffer *file) {
    return image->type == HM_SAMPLE_F32 ? exr_encode(image, file) : png_encode(image, file);
}

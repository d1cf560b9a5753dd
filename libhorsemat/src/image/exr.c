/* Reads and writes OpenEXR with tinyexr. */
#include "image/codecs.h"

#include <stdlib.h>
#include <string.h>
#include <tinyexr.h>

/* Deflate packs 1,032 bytes into one at best, and a sample has two at least. */
enum { MAX_SAMPLES_PER_BYTE = 1024 };

static hm_status fail_with(const char *cause) {
    int length = cause ? (int)strcspn(cause, "\n") : 0;
    status_set_message("the EXR file is damaged, cut short or of a kind that is not supported: %.*s", length,
                       cause ? cause : "");
    FreeEXRErrorMessage(cause);
    return HM_ERROR_INVALID_DATA;
}

static hm_status check_header(const uint8_t *data, size_t size, int *channels, bool *is_flipped) {
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, data, size) != TINYEXR_SUCCESS)
        return fail_with(NULL);
    if (version.multipart || version.non_image)
        return FAIL(HM_ERROR_UNSUPPORTED,
                    "the EXR file is deep or has several parts; save it as a flat image");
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
        for (int i = 0; i < header.num_channels; i++)
            if (header.channels[i].pixel_type == TINYEXR_PIXELTYPE_UINT &&
                strlen(header.channels[i].name) == 1)
                status = FAIL(HM_ERROR_UNSUPPORTED, "the EXR file holds integers; save it as half or float");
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
    bool is_flipped = false; /* tinyexr turns a file over if its rows are stored bottom first */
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

/* Encodes four planes, which are A, B, G and R, since the format sorts its channels by name. */
static hm_status encode_planes(const image *image, float *planes[4], buffer *file) {
    EXRChannelInfo channels[4] = {{.name = "A"}, {.name = "B"}, {.name = "G"}, {.name = "R"}};
    int types[4] = {TINYEXR_PIXELTYPE_FLOAT, TINYEXR_PIXELTYPE_FLOAT, TINYEXR_PIXELTYPE_FLOAT,
                    TINYEXR_PIXELTYPE_FLOAT};
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = 4;
    header.channels = channels;
    header.pixel_types = header.requested_pixel_types = types;
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    EXRImage planar;
    InitEXRImage(&planar);
    planar.num_channels = 4;
    planar.images = (unsigned char **)planes;
    planar.width = (int)image->width;
    planar.height = (int)image->height;

    unsigned char *bytes = NULL;
    size_t size = SaveEXRImageToMemory(&planar, &header, &bytes, NULL);
    buffer_add_bytes(file, bytes, size);
    free(bytes);
    return size ? buffer_status(file) : FAIL_MEMORY();
}

hm_status exr_encode(const image *image, buffer *file) {
    size_t count = (size_t)image->width * image->height, step = image->channels >= 3;
    float *samples = host_alloc_raw(file->host, 4 * count * sizeof(float));
    if (!samples)
        return FAIL_MEMORY();
    float *planes[4] = {samples, samples + count, samples + 2 * count, samples + 3 * count};
    const float *pixel = image->pixels;
    for (size_t i = 0; i < count; i++, pixel += image->channels) {
        planes[0][i] = image->channels % 2 ? 1 : pixel[image->channels - 1];
        for (size_t c = 0; c < 3; c++)
            planes[3 - c][i] = pixel[c * step];
    }
    hm_status status = encode_planes(image, planes, file);
    host_free(file->host, samples);
    return status;
}

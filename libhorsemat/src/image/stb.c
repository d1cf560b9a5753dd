/* Decodes TGA and the rarer kinds of PNG with the system's stb_image. */
#include "image/codecs.h"

#include <string.h>

#ifndef __clang_analyzer__ /* the linter is for our code */
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_PNG
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ASSERT(condition) ((void)0) /* the library never aborts */
#include <stb_image.h>

/* One TGA run encodes at most 128 pixels, in at least 2 bytes. */
enum { MAX_PIXELS_PER_BYTE = 64 };

/* Feeds a file to stb_image, and detects when the file runs out. stb_image itself silently reads zeros past
   the end. */
typedef struct feed {
    const uint8_t *data;
    size_t size, at;
    const char *look_ahead; /* stb_image's read-ahead buffer; a short read into it is normal */
    bool ran_out;
} feed;

static int feed_read(void *user, char *out, int wanted) {
    feed *feed = user;
    size_t count = MIN((size_t)wanted, feed->size - feed->at);
    if (!feed->look_ahead)
        feed->look_ahead = out;
    feed->ran_out |= count < (size_t)wanted && (count == 0 || out != feed->look_ahead);
    memcpy(out, feed->data + feed->at, count);
    feed->at += count;
    return (int)count;
}

static void feed_skip(void *user, int count) {
    feed *feed = user;
    feed->at += MIN((size_t)MAX(count, 0), feed->size - feed->at);
}

static int feed_is_over(void *user) {
    const feed *feed = user;
    return feed->at == feed->size;
}

bool stb_recognizes(const uint8_t *data, size_t size) {
    return stbi_info_from_memory(data, (int)size, NULL, NULL, NULL);
}

static hm_status check_header(const uint8_t *data, size_t size, const char *format) {
    int width, height;
    if (!stbi_info_from_memory(data, (int)size, &width, &height, NULL))
        return FAIL(HM_ERROR_INVALID_DATA, "the %s file is damaged", format);
    TRY(image_check_size((uint64_t)width, (uint64_t)height));
    if (strcmp(format, "TGA") == 0 &&
        (uint64_t)width * (uint64_t)height > (uint64_t)size * MAX_PIXELS_PER_BYTE)
        return FAIL_TRUNCATED(format);
    return HM_OK;
}

/* Flips a TGA image whose pixels are stored right to left, since stb_image ignores that flag. */
static void flip_horizontally(uint8_t *pixels, size_t width, size_t height, size_t channels) {
    for (uint8_t *row = pixels; row < pixels + width * height * channels; row += width * channels) {
        for (size_t i = 0; i < width / 2 * channels; i++) {
            uint8_t *opposite = row + (width - 1 - i / channels) * channels + i % channels, kept = *opposite;
            *opposite = row[i];
            row[i] = kept;
        }
    }
}

hm_status stb_decode(const uint8_t *data, size_t size, const char *format, sink *sink) {
    TRY(check_header(data, size, format));
    const stbi_io_callbacks callbacks = {feed_read, feed_skip, feed_is_over};
    feed feed = {.data = data, .size = size};
    bool is_deep = stbi_is_16_bit_from_memory(data, (int)size);
    int width, height, channels;
    void *pixels = is_deep
                       ? (void *)stbi_load_16_from_callbacks(&callbacks, &feed, &width, &height, &channels, 0)
                       : stbi_load_from_callbacks(&callbacks, &feed, &width, &height, &channels, 0);
    if (pixels && strcmp(format, "TGA") == 0 && size > 17 && data[17] & 0x10)
        flip_horizontally(pixels, (size_t)width, (size_t)height, (size_t)channels);
    hm_status status;
    if (feed.ran_out)
        status = FAIL_TRUNCATED(format);
    else if (!pixels)
        status =
            FAIL(HM_ERROR_INVALID_DATA, "the %s file cannot be decoded: %s", format, stbi_failure_reason());
    else
        status = sink_add_image(sink, &(image){pixels, (uint32_t)width, (uint32_t)height, (uint32_t)channels,
                                               is_deep ? HM_SAMPLE_U16 : HM_SAMPLE_U8});
    stbi_image_free(pixels);
    return status;
}

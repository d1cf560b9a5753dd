/* PNG files. Checksums and compression would stop nearly every mutation at the door, so they are made to fit.
 */
#include "fuzz_image.h"
#include "image/codecs.h"

#include <libdeflate.h>

enum { SIGNATURE_SIZE = 8, CHUNK_OVERHEAD = 12, SHAPE_SIZE = 2 };

static void put_u32(uint8_t *at, size_t value) {
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void mend_checksums(uint8_t *file, size_t size) {
    for (size_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= size;) {
        size_t length = (size_t)file[at] << 24 | file[at + 1] << 16 | file[at + 2] << 8 | file[at + 3];
        if (length > size - at - CHUNK_OVERHEAD)
            return;
        put_u32(file + at + 8 + length, libdeflate_crc32(0, file + at + 4, 4 + length));
        at += CHUNK_OVERHEAD + length;
    }
}

static void add_chunk(buffer *file, const char *type, const void *body, size_t length) {
    uint8_t number[4];
    put_u32(number, length);
    buffer_add_bytes(file, number, 4);
    buffer_add(file, type);
    buffer_add_bytes(file, body, length);
    buffer_add_bytes(file, number, 4);
}

/* Takes two bytes for the width and the kind of pixel, and the rest as filtered rows. */
static bool wrap_rows(uint8_t *data, size_t size, buffer *file) {
    size_t width = 1U + data[0], channels = 1U + data[1] % 4, sample = 1U + data[1] / 4 % 2;
    size_t pitch = 1 + width * channels * sample, height = (size - SHAPE_SIZE) / pitch;
    uint8_t header[13] = {[8] = (uint8_t)(8 * sample), [9] = (uint8_t) "\0\4\2\6"[channels - 1]};
    put_u32(header, width);
    put_u32(header + 4, height);
    for (size_t y = 0; y < height; y++)
        data[SHAPE_SIZE + y * pitch] %= 5;

    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(0);
    size_t bound = libdeflate_zlib_compress_bound(deflater, size);
    void *stream = malloc(bound);
    buffer_add(file, "\x89PNG\r\n\x1A\n");
    add_chunk(file, "IHDR", header, sizeof header);
    add_chunk(file, "IDAT", stream,
              libdeflate_zlib_compress(deflater, data + SHAPE_SIZE, height * pitch, stream, bound));
    add_chunk(file, "IEND", "", 0);
    mend_checksums((uint8_t *)file->data, file->size);
    free(stream);
    libdeflate_free_compressor(deflater);
    return height > 0;
}

static void compare_with_stb(const buffer *file) {
    image ours, theirs;
    sink sink = {.host = &FUZZ_HOST, .request.as_is = true};
    OK(image_decode(&FUZZ_HOST, file->data, file->size, sink.request, &ours));
    OK(sink_end(&sink, stb_decode((const uint8_t *)file->data, file->size, "PNG", &sink), &theirs));
    CHECK(image_hash(&ours) == image_hash(&theirs));
    image_free(&FUZZ_HOST, &ours);
    image_free(&FUZZ_HOST, &theirs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= SHAPE_SIZE)
        return 0;
    uint8_t *copy = malloc(size);
    memcpy(copy, data, size);
    mend_checksums(copy, size);
    if (size >= 4 && memcmp(copy, "\x89PNG", 4) == 0)
        fuzz_decode(copy, size);

    buffer file = {.host = &FUZZ_HOST};
    if (wrap_rows(copy, size, &file)) {
        compare_with_stb(&file);
        fuzz_decode((const uint8_t *)file.data, file.size);
    }
    buffer_free(&file);
    free(copy);
    return 0;
}

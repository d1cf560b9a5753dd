/* PNG files. Checksums and compression would stop nearly every mutation at the door, so they are made to fit.
 */
#include "fuzz_image.h"
#include "image/codecs.h"
#include "image/png_inflate.h"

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

/* Takes two bytes for the width, the kind of pixel and the compression level, and the rest as filtered rows.
 */
static bool wrap_rows(uint8_t *data, size_t size, buffer *file) {
    size_t width = 1U + data[0], channels = 1U + data[1] % 4, sample = 1U + data[1] / 4 % 2;
    size_t pitch = 1 + width * channels * sample, height = (size - SHAPE_SIZE) / pitch;
    uint8_t header[13] = {[8] = (uint8_t)(8 * sample), [9] = (uint8_t) "\0\4\2\6"[channels - 1]};
    put_u32(header, width);
    put_u32(header + 4, height);
    for (size_t y = 0; y < height; y++)
        data[SHAPE_SIZE + y * pitch] %= 5;

    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(data[1] / 8 % 7);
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

static void check_round_trip(const image *original) {
    buffer file = {.host = &FUZZ_HOST};
    image read;
    OK(image_encode(original, &file));
    OK(image_decode(&FUZZ_HOST, file.data, file.size, (image_request){.as_is = true}, &read));
    CHECK(image_hash(&read) == image_hash(original));
    image_free(&FUZZ_HOST, &read);
    buffer_free(&file);
}

static void compare_with_stb(const buffer *file) {
    image ours, theirs;
    sink sink = {.host = &FUZZ_HOST, .request.as_is = true};
    OK(image_decode(&FUZZ_HOST, file->data, file->size, sink.request, &ours));
    OK(sink_end(&sink, stb_decode((const uint8_t *)file->data, file->size, "PNG", &sink), &theirs));
    CHECK(image_hash(&ours) == image_hash(&theirs));
    check_round_trip(&ours);
    image_free(&FUZZ_HOST, &ours);
    image_free(&FUZZ_HOST, &theirs);
}

typedef struct pieces {
    const uint8_t *at;
    size_t left, size;
} pieces;

static const uint8_t *next_piece(void *user, size_t *size) {
    pieces *pieces = user;
    *size = MIN(pieces->size, pieces->left);
    pieces->at += *size;
    pieces->left -= *size;
    return *size ? pieces->at - *size : NULL;
}

/* Takes a byte for the size of the pieces, and the rest as a deflate stream. If both we and libdeflate accept
   it, the bytes must be the same. libdeflate alone accepts a few codes that the specification rules out. */
static void compare_with_libdeflate(const uint8_t *data, size_t size) {
    enum { MAX_OUTPUT = 1 << 19 };
    static uint8_t theirs[MAX_OUTPUT];
    size_t used = size - 1, length = 0;
    struct libdeflate_decompressor *general = libdeflate_alloc_decompressor();
    const bool is_valid = libdeflate_deflate_decompress_ex(general, data + 1, used, theirs, MAX_OUTPUT, &used,
                                                           &length) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(general);
    uint8_t *stream = malloc(used + 6);
    stream[0] = 0x78;
    stream[1] = 0x01;
    memcpy(stream + 2, data + 1, used);
    put_u32(stream + 2 + used, libdeflate_adler32(1, theirs, length));
    pieces pieces = {stream, used + 6, 1U + data[0]};
    png_inflater *ours = png_inflater_create(&FUZZ_HOST, (png_source){next_piece, &pieces}, 1000);
    bool is_read = true;
    for (size_t at = 0; is_valid && is_read && at < length; at += 1000) {
        const uint8_t *bytes = png_inflater_read(ours, MIN(length - at, 1000));
        is_read = bytes != NULL;
        CHECK(!is_read || memcmp(bytes, theirs + at, MIN(length - at, 1000)) == 0);
    }
    png_inflater_finish(ours, MAX_OUTPUT);
    host_free(&FUZZ_HOST, ours);
    free(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= SHAPE_SIZE)
        return 0;
    compare_with_libdeflate(data, size);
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

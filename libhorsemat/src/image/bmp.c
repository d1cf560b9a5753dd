/* Decodes Windows bitmaps. stb_image misreads the 56-byte header that Photoshop and GIMP write, and does not
   support run-length encoding. */
#include "image/codecs.h"

#include <string.h>

enum { FILE_HEADER_SIZE = 14, CORE_HEADER_SIZE = 12, INFO_HEADER_SIZE = 40, MASKS_AT = 54 };
enum { UNCOMPRESSED, RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS = 6 };

/* A run encodes at most 255 pixels in 2 bytes, but a file may also skip any number of pixels. Only a small
   image may rely on that, so that a few bytes cannot claim a gigabyte. */
enum { MAX_PIXELS_PER_BYTE = 128, MAX_SKIPPED_PIXELS = 4096 * 4096 };

typedef struct bitmap {
    const uint8_t *pixels, *end;
    uint32_t width, height, depth, compression;
    bool is_top_down;
    size_t pitch;
    uint32_t masks[4];
    uint8_t palette[256][4];
} bitmap;

static uint32_t read_number(const uint8_t *at, size_t size) {
    return (uint32_t)little_endian(at, size);
}

static void read_masks(const uint8_t *data, uint32_t header_size, bitmap *bitmap) {
    static const uint32_t DEFAULTS[2][4] = {{0xFF0000, 0xFF00, 0xFF, 0xFF000000}, {0x7C00, 0x3E0, 0x1F, 0}};
    memcpy(bitmap->masks, DEFAULTS[bitmap->depth == 16], sizeof bitmap->masks);
    if (bitmap->compression < BIT_FIELDS)
        return;
    size_t count = header_size >= 56 || bitmap->compression == ALPHA_BIT_FIELDS ? 4 : 3;
    for (size_t c = 0; c < 4; c++)
        bitmap->masks[c] = c < count && data + MASKS_AT + 4 * c + 4 <= bitmap->end
                               ? read_number(data + MASKS_AT + 4 * c, 4)
                               : 0;
}

static hm_status read_header(const uint8_t *data, size_t size, bitmap *bitmap) {
    if (size < FILE_HEADER_SIZE + CORE_HEADER_SIZE || read_number(data + 10, 4) > size)
        return FAIL_TRUNCATED("BMP");
    uint32_t start = read_number(data + 10, 4), header_size = read_number(data + 14, 4);
    bool is_core = header_size == CORE_HEADER_SIZE;
    if ((!is_core && header_size < INFO_HEADER_SIZE) || (uint64_t)FILE_HEADER_SIZE + header_size > start)
        return FAIL(HM_ERROR_INVALID_DATA, "the BMP file's header is damaged");
    int64_t height = is_core ? read_number(data + 20, 2) : (int64_t)(int32_t)read_number(data + 22, 4);
    *bitmap = (struct bitmap){.pixels = data + start,
                              .end = data + size,
                              .width = read_number(data + 18, is_core ? 2 : 4),
                              .height = (uint32_t)(height < 0 ? -height : height),
                              .depth = read_number(data + (is_core ? 24 : 28), 2),
                              .compression = is_core ? UNCOMPRESSED : read_number(data + 30, 4),
                              .is_top_down = height < 0};
    uint32_t depth = bitmap->depth, compression = bitmap->compression;
    bool is_uncompressed =
        compression == UNCOMPRESSED && depth && depth <= 32 && (depth == 24 || 32 % depth == 0);
    bool has_masks =
        (compression == BIT_FIELDS || compression == ALPHA_BIT_FIELDS) && (depth == 16 || depth == 32);
    if (!is_uncompressed && !has_masks && !(compression == RLE8 && depth == 8) &&
        !(compression == RLE4 && depth == 4))
        return FAIL(HM_ERROR_UNSUPPORTED, "the BMP file has %u bits a pixel with compression %u", depth,
                    compression);
    bitmap->pitch = ((size_t)bitmap->width * depth + 31) / 32 * 4;
    read_masks(data, header_size, bitmap);
    const uint8_t *entry = data + FILE_HEADER_SIZE + header_size;
    memset(bitmap->palette, UINT8_MAX, sizeof bitmap->palette);
    for (size_t i = 0; i < 256 && entry + 3 <= bitmap->pixels; i++, entry += is_core ? 3 : 4)
        for (size_t c = 0; c < 3; c++)
            bitmap->palette[i][c] = entry[2 - c];
    return image_check_size(bitmap->width, bitmap->height);
}

/* Expands run-length encoded pixels to one palette index per byte. If `out` is NULL, it only checks that the
   data is complete. */
static hm_status expand_runs(const bitmap *bitmap, uint8_t *out) {
    size_t x = 0, y = 0;
    for (const uint8_t *at = bitmap->pixels; at + 2 <= bitmap->end;) {
        size_t count = *at++, code = *at, is_literal = count == 0;
        if (is_literal && code == 1)
            return HM_OK;
        size_t size = is_literal ? 1 + (code == 2 ? 2 : (code * bitmap->depth + 15) / 16 * 2) : 1;
        if (size > (size_t)(bitmap->end - at))
            break;
        if (is_literal && code <= 2) { /* an end of line, or a delta */
            x = code ? x + at[1] : 0;
            y += code ? at[2] : 1;
        }
        for (size_t i = 0; i < (is_literal && code > 2 ? code : count); i++, x++) {
            uint8_t byte = is_literal ? at[1 + i * bitmap->depth / 8] : *at;
            if (out && x < bitmap->width && y < bitmap->height)
                out[y * bitmap->width + x] =
                    (uint8_t)(bitmap->depth == 8 ? byte : byte >> (i % 2 ? 0 : 4) & 0xF);
        }
        at += size;
    }
    return FAIL_TRUNCATED("BMP");
}

/* Returns whether the bitmap has alpha. Most writers of uncompressed 32-bit files leave the fourth byte zero,
   and do not mean it as alpha. */
static bool has_alpha(const bitmap *bitmap) {
    if (bitmap->depth == 32 && bitmap->compression == UNCOMPRESSED)
        for (size_t i = 3; i < bitmap->pitch * bitmap->height; i += 4)
            if (bitmap->pixels[i])
                return true;
    return bitmap->compression >= BIT_FIELDS && bitmap->masks[3];
}

static uint8_t scale_field(uint32_t pixel, uint64_t mask) {
    return (uint8_t)(mask ? ((pixel & mask) * UINT8_MAX + mask / 2) / mask : 0);
}

static void unpack_row(const bitmap *bitmap, const uint8_t *row, uint32_t channels, uint8_t *out) {
    uint32_t depth = bitmap->depth;
    for (size_t x = 0; x < bitmap->width; x++, out += channels) {
        uint32_t pixel = read_number(row + x * depth / 8, (depth + 7) / 8);
        if (depth <= 8)
            memcpy(out, bitmap->palette[pixel >> (8 - depth - x * depth % 8) & ((1U << depth) - 1)],
                   channels);
        else if (depth >= 24 && bitmap->compression == UNCOMPRESSED)
            memcpy(out,
                   (uint8_t[]){(uint8_t)(pixel >> 16), (uint8_t)(pixel >> 8), (uint8_t)pixel,
                               (uint8_t)(pixel >> 24)},
                   channels);
        else
            for (size_t c = 0; c < channels; c++)
                out[c] = scale_field(pixel, bitmap->masks[c]);
    }
}

static hm_status decode_rows(const bitmap *bitmap, sink *sink) {
    size_t last_row = ((size_t)bitmap->width * bitmap->depth + 7) / 8; /* its padding may be missing */
    if (bitmap->pitch * (bitmap->height - 1) + last_row > (size_t)(bitmap->end - bitmap->pixels))
        return FAIL_TRUNCATED("BMP");
    uint32_t channels = has_alpha(bitmap) ? 4 : 3;
    TRY(sink_begin(sink, bitmap->width, bitmap->height, channels, HM_SAMPLE_U8));
    uint8_t *row = host_alloc(sink->host, (size_t)channels * bitmap->width);
    for (size_t y = 0; row && y < bitmap->height; y++) {
        unpack_row(bitmap,
                   bitmap->pixels + (bitmap->is_top_down ? y : bitmap->height - 1 - y) * bitmap->pitch,
                   channels, row);
        sink_add_row(sink, row);
    }
    host_free(sink->host, row);
    return row ? HM_OK : FAIL_MEMORY();
}

hm_status bmp_decode(const uint8_t *data, size_t size, sink *sink) {
    bitmap bitmap;
    TRY(read_header(data, size, &bitmap));
    if (bitmap.compression != RLE8 && bitmap.compression != RLE4)
        return decode_rows(&bitmap, sink);
    TRY(expand_runs(&bitmap, NULL));
    const size_t pixel_count = (size_t)bitmap.width * bitmap.height;
    if (pixel_count > MAX_SKIPPED_PIXELS + size * MAX_PIXELS_PER_BYTE)
        return FAIL_TOO_LITTLE_DATA("BMP");
    uint8_t *indices = host_alloc(sink->host, pixel_count);
    if (!indices)
        return FAIL_MEMORY();
    expand_runs(&bitmap, indices);
    bitmap.pixels = indices;
    bitmap.end = indices + pixel_count;
    bitmap.pitch = bitmap.width;
    bitmap.depth = 8;
    hm_status status = decode_rows(&bitmap, sink);
    host_free(sink->host, indices);
    return status;
}

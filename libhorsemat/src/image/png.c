/* Reads and writes PNG. Every file's chunks are checked here. Grey and true-colour files of 8 or 16 bits,
   which covers nearly all texture maps, are decoded here too. Files with a palette, a colour key, fewer bits
   or interlacing are passed to stb_image. Files are compressed by png_deflate if png_survey recommends it,
   and otherwise by libdeflate. */
#include "core/cpu.h"
#include "image/codecs.h"
#include "image/png_deflate.h"
#include "image/png_filter.h"
#include "image/png_inflate.h"
#include "image/png_survey.h"

#include <libdeflate.h>
#include <string.h>

static const uint8_t SIGNATURE[8] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
static const uint8_t COLOR_TYPE_OF_CHANNELS[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};

enum {
    CHUNK_OVERHEAD = 12, /* length, type and checksum */
    HEADER_SIZE = 13,
    DEFLATE_BEST_RATIO = 1032,
    COMPRESSION_LEVEL = 1,
};

typedef struct png_file {
    image shape; /* it has no pixels; channels is 0 if stb_image must decode the file */
    unsigned depth;
    const uint8_t *next_chunk; /* where the search for the next IDAT chunk starts */
    size_t stream_size;        /* the total size of the IDAT chunks */
} png_file;

static uint32_t read_u32(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void write_u32(uint8_t *at, size_t value) {
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

static hm_status read_header(const uint8_t *chunk, png_file *png) {
    if (read_u32(chunk) != HEADER_SIZE || memcmp(chunk + 4, "IHDR", 4) != 0)
        return FAIL(HM_ERROR_INVALID_DATA, "the PNG file does not start with a header");
    const uint8_t *header = chunk + 8;
    png->shape.width = read_u32(header);
    png->shape.height = read_u32(header + 4);
    png->depth = header[8];
    png->shape.type = png->depth == 16 ? HM_SAMPLE_U16 : HM_SAMPLE_U8;
    bool is_plain = (png->depth == 8 || png->depth == 16) && !header[10] && !header[11] && !header[12];
    for (uint32_t channels = 1; channels <= 4 && is_plain; channels++)
        if (COLOR_TYPE_OF_CHANNELS[channels] == header[9])
            png->shape.channels = channels;
    return image_check_size(png->shape.width, png->shape.height);
}

static hm_status read_chunks(const uint8_t *data, size_t size, png_file *png) {
    if (size >= sizeof SIGNATURE && memcmp(data, SIGNATURE, sizeof SIGNATURE) != 0)
        return FAIL(HM_ERROR_INVALID_DATA, "the PNG file's line ends were converted, as if it were text");
    for (size_t at = sizeof SIGNATURE;;) {
        if (size < at + CHUNK_OVERHEAD || read_u32(data + at) > size - at - CHUNK_OVERHEAD)
            return FAIL_TRUNCATED("PNG");
        size_t length = read_u32(data + at);
        const uint8_t *type = data + at + 4, *body = type + 4;
        bool is_critical = !(type[0] & 0x20);
        if (is_critical && libdeflate_crc32(0, type, 4 + length) != read_u32(body + length))
            return FAIL(HM_ERROR_INVALID_DATA, "the PNG file is damaged: a checksum is wrong");
        if (at == sizeof SIGNATURE)
            TRY(read_header(data + at, png));
        else if (memcmp(type, "IDAT", 4) == 0)
            png->stream_size += length;
        else if (memcmp(type, "tRNS", 4) == 0 && png->shape.channels % 2)
            png->shape.channels = 0; /* a colour key; like libpng, ignore one in a file that has alpha */
        else if (memcmp(type, "IEND", 4) == 0)
            return HM_OK;
        at += CHUNK_OVERHEAD + length;
    }
}

/* Returns the body of the next IDAT chunk, or NULL after the last. read_chunks must have accepted the
   file. */
static const uint8_t *next_image_data(void *user, size_t *size) {
    png_file *png = user;
    while (memcmp(png->next_chunk + 4, "IEND", 4) != 0) {
        const uint8_t *chunk = png->next_chunk;
        *size = read_u32(chunk);
        png->next_chunk += CHUNK_OVERHEAD + *size;
        if (memcmp(chunk + 4, "IDAT", 4) == 0)
            return chunk + 8;
    }
    return NULL;
}

static hm_status fail_to_inflate(void) {
    return FAIL(HM_ERROR_INVALID_DATA, "the PNG file is damaged: its pixels do not decompress");
}

/* Unfilters the rows and passes them to the sink. `band` has a spare row before its first, for the previous
   band's last row. It has another after its last, for converting 16-bit samples to the machine's byte
   order. */
static hm_status decode_rows(const image *shape, png_inflater *inflater, png_band *band, sink *sink) {
    TRY(sink_begin(sink, shape->width, shape->height, shape->channels, shape->type));
    const size_t size = band->size, pitch = band->pitch;
    uint16_t *native = (uint16_t *)(band->rows + PNG_BAND_ROWS * pitch);
    const bool use_avx2 = cpu_has_avx2();
    for (size_t top = 0; top < shape->height; top += PNG_BAND_ROWS) {
        size_t count = MIN(shape->height - top, PNG_BAND_ROWS);
        memset(band->filters, PNG_FILTER_NONE, sizeof band->filters);
        for (size_t y = 0; y < count; y++) {
            const uint8_t *filtered = png_inflater_read(inflater, 1 + size);
            if (!filtered)
                return fail_to_inflate();
            if ((band->filters[y] = filtered[0]) > PNG_FILTER_PAETH)
                return FAIL(HM_ERROR_INVALID_DATA, "the PNG file is damaged: row %zu has no known filter",
                            top + y);
            memcpy(band->rows + y * pitch, filtered + 1, size);
        }
        png_unfilter(band, use_avx2);
        for (const uint8_t *row = band->rows; row < band->rows + count * pitch; row += pitch) {
            if (shape->type == HM_SAMPLE_U16)
                for (size_t i = 0; i < size / 2; i++)
                    native[i] = (uint16_t)(row[2 * i] << 8 | row[2 * i + 1]);
            sink_add_row(sink, shape->type == HM_SAMPLE_U16 ? (const void *)native : row);
        }
        memcpy(band->rows - pitch, band->rows + (count - 1) * pitch, size);
    }
    return png_inflater_finish(inflater, 0) ? HM_OK : fail_to_inflate();
}

static hm_status decode_plain(png_file *png, sink *sink) {
    const size_t row_size = image_row_size(&png->shape);
    /* The rows are an odd number of cache lines apart, so that they do not all fall into one cache set. */
    png_band band = {.pitch = (((row_size + 2 * (size_t)PNG_ROW_MARGIN) / 64 + 1) | 1) * 64,
                     .size = row_size,
                     .step = row_size / png->shape.width};
    png_inflater *inflater =
        png_inflater_create(sink->host, (png_source){next_image_data, png}, 1 + row_size);
    uint8_t *scratch = host_alloc(sink->host, (PNG_BAND_ROWS + 2) * band.pitch);
    hm_status status = inflater && scratch ? HM_OK : FAIL_MEMORY();
    if (status == HM_OK) {
        band.rows = scratch + band.pitch + PNG_ROW_MARGIN;
        status = decode_rows(&png->shape, inflater, &band, sink);
    }
    host_free(sink->host, scratch);
    host_free(sink->host, inflater);
    return status;
}

/* Checks that the stream inflates to no more than the image needs, since stb_image inflates all that it is
   given. */
static hm_status check_inflated_size(png_file *png, const host *host) {
    size_t maximum = ((size_t)png->shape.width * png->depth / 2 + 16) * (png->shape.height + 8);
    png_inflater *inflater = png_inflater_create(host, (png_source){next_image_data, png}, 0);
    if (!inflater)
        return FAIL_MEMORY();
    hm_status status = png_inflater_finish(inflater, maximum) ? HM_OK : fail_to_inflate();
    host_free(host, inflater);
    return status;
}

hm_status png_decode(const uint8_t *data, size_t size, sink *sink) {
    png_file png = {0};
    TRY(read_chunks(data, size, &png));
    png.next_chunk = data + sizeof SIGNATURE;
    uint64_t least_bits = (uint64_t)png.shape.width * png.shape.height * png.depth;
    if (least_bits / 8 > (uint64_t)png.stream_size * DEFLATE_BEST_RATIO)
        return FAIL_TOO_LITTLE_DATA("PNG");
    if (png.shape.channels)
        return decode_plain(&png, sink);
    TRY(check_inflated_size(&png, sink->host));
    return stb_decode(data, size, "PNG", sink);
}

/* Starts a chunk, and returns its offset for end_chunk(). */
static size_t begin_chunk(buffer *file, const char *type) {
    size_t start = file->size;
    buffer_extend(file, 4);
    buffer_add_bytes(file, type, 4);
    return start;
}

/* Fills in the chunk's length and adds its checksum. */
static void end_chunk(buffer *file, size_t start) {
    uint8_t *checksum = buffer_extend(file, 4);
    if (!checksum)
        return;
    uint8_t *chunk = (uint8_t *)file->data + start;
    size_t length = file->size - start - CHUNK_OVERHEAD;
    write_u32(chunk, length);
    write_u32(checksum, libdeflate_crc32(0, chunk + 4, 4 + length));
}

/* Applies the Up filter to every row. It suits smooth shading, and is very cheap. */
static void filter_rows(const image *image, uint8_t *restrict out) {
    size_t size = image_row_size(image);
    const uint8_t *row = image->pixels;
    for (uint32_t y = 0; y < image->height; y++, row += size, out += size) {
        const uint8_t *above = y ? row - size : NULL;
        *out++ = PNG_FILTER_UP;
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(row[i] - (above ? above[i] : 0));
        if (image->type != HM_SAMPLE_U16)
            continue;
        for (size_t i = 0; i < size; i += 2) {
            uint16_t sample;
            memcpy(&sample, out + i, 2);
            out[i] = (uint8_t)(sample >> 8);
            out[i + 1] = (uint8_t)sample;
        }
    }
}

/* Compresses the rows with libdeflate, and appends the zlib stream. */
static hm_status deflate_rows(const uint8_t *rows, size_t size, buffer *file) {
    const size_t bound = libdeflate_zlib_compress_bound(NULL, size), start = file->size;
    uint8_t *stream = buffer_extend(file, bound);
    struct libdeflate_compressor *deflater = stream ? libdeflate_alloc_compressor(COMPRESSION_LEVEL) : NULL;
    if (!deflater)
        return FAIL_MEMORY();
    buffer_truncate(file, start + libdeflate_zlib_compress(deflater, rows, size, stream, bound));
    libdeflate_free_compressor(deflater);
    return HM_OK;
}

static hm_status add_rows(const image *image, buffer *file) {
    const size_t row_size = image_row_size(image), size = (1 + row_size) * image->height;
    uint8_t *rows = host_alloc_raw(file->host, size);
    if (!rows)
        return FAIL_MEMORY();
    png_strategy strategy = PNG_GENERAL;
    if (image->channels == 4 && image->type == HM_SAMPLE_U8 &&
        (size_t)image->width * image->height <= PNG_DEFLATE_MAX_PIXELS) {
        png_filter_paeth(image->pixels, row_size, image->channels, image->height, rows);
        strategy = png_survey(rows, image->width, image->height);
    }
    hm_status status;
    if (strategy != PNG_GENERAL) {
        status = png_deflate(rows, image->width, image->height, strategy == PNG_FIND_RUNS, file);
    } else {
        filter_rows(image, rows);
        status = deflate_rows(rows, size, file);
    }
    host_free(file->host, rows);
    return status;
}

hm_status png_encode(const image *image, buffer *file) {
    uint8_t header[HEADER_SIZE] = {
        [8] = (uint8_t)(8 * image_sample_size(image->type)), [9] = COLOR_TYPE_OF_CHANNELS[image->channels]};
    write_u32(header, image->width);
    write_u32(header + 4, image->height);
    buffer_add_bytes(file, SIGNATURE, sizeof SIGNATURE);
    size_t start = begin_chunk(file, "IHDR");
    buffer_add_bytes(file, header, sizeof header);
    end_chunk(file, start);
    start = begin_chunk(file, "IDAT");
    TRY(add_rows(image, file));
    end_chunk(file, start);
    end_chunk(file, begin_chunk(file, "IEND"));
    return buffer_status(file);
}

/* Reads OpenEXR with tinyexr. That library trusts the sizes and positions in a file, so they are checked here
   first. */
#include "image/codecs.h"

#include <string.h>
#include <tinyexr.h>

/* Deflate compresses by at most 1,032 to 1, and a sample has at least two bytes. */
enum { MAX_SAMPLES_PER_BYTE = 1024 };
/* tinyexr allocates whole tiles. They may cover this many samples, or four times the image if that is more.
 */
enum { SAMPLES_ALWAYS_ALLOWED = 2048 * 2048 * 4 };
enum { HEADER_OFFSET = 8 }; /* after the magic number and the version */
enum { TILE_DESCRIPTION_SIZE = 9, HUFFMAN_HEADER_SIZE = 20 };

#define FAIL_DAMAGED(cause) FAIL(HM_ERROR_INVALID_DATA, "the EXR file is damaged: " cause)

/* How an image is divided into chunks, which are tiles or bands of whole rows. */
typedef struct chunk_grid {
    uint32_t width, height; /* of the image */
    uint32_t chunk_width, chunk_height;
    uint32_t columns, rows;
} chunk_grid;

static hm_status fail_with(const char *cause) {
    int length = cause ? (int)strcspn(cause, "\n") : 0;
    status_set_message("the EXR file is damaged, cut short or of a kind that is not supported: %.*s", length,
                       cause ? cause : "");
    FreeEXRErrorMessage(cause);
    return HM_ERROR_INVALID_DATA;
}

/* Checks the "tiles" and "type" attributes against the header's flag. tinyexr aborts if they disagree. */
static hm_status check_attributes(const uint8_t *data, size_t size, bool is_tiled) {
    const char *type = is_tiled ? "tiledimage" : "scanlineimage";
    bool has_tiles = false;
    for (size_t at = HEADER_OFFSET; at < size && data[at];) {
        const char *name = (const char *)data + at;
        for (int strings = 0; strings < 2 && at < size; at++) /* skip the attribute's name and type */
            strings += !data[at];
        if (size - at < 4 || u32_at(data, at) > size - at - 4)
            return FAIL_TRUNCATED("EXR");
        const size_t length = u32_at(data, at);
        at += 4;
        if (is_tiled && strcmp(name, "tiles") == 0) {
            if (length != TILE_DESCRIPTION_SIZE)
                return FAIL_DAMAGED("its tile description is wrong");
            has_tiles = true;
        } else if (strcmp(name, "type") == 0) {
            if (length != strlen(type) || memcmp(data + at, type, length) != 0)
                return FAIL_DAMAGED("its type is wrong");
            if (is_tiled && !has_tiles)
                return FAIL(HM_ERROR_UNSUPPORTED, "the EXR file does not describe its tiles before its type");
        }
        at += length;
    }
    return HM_OK;
}

static hm_status parse_header(const uint8_t *data, size_t size, EXRHeader *header) {
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, data, size) != TINYEXR_SUCCESS)
        return fail_with(NULL);
    if (version.multipart || version.non_image)
        return FAIL(HM_ERROR_UNSUPPORTED,
                    "the EXR file is deep or has several parts; save it as a flat image");
    TRY(check_attributes(data, size, version.tiled));
    const char *cause = NULL;
    if (ParseEXRHeaderFromMemory(header, &version, data, size, &cause) == TINYEXR_SUCCESS)
        return HM_OK;
    if (!cause || !strstr(cause, "ompression"))
        return fail_with(cause);
    FreeEXRErrorMessage(cause);
    return FAIL(HM_ERROR_UNSUPPORTED, "the EXR file's compression is not supported; use ZIP, PIZ or RLE");
}

/* Finds the channels to read: a lone one, or R, G, B and A. The index of an absent A is -1. */
static hm_status find_channels(const EXRHeader *header, int indices[4]) {
    static const char NAMES[] = "RGBA";
    const bool is_alone = header->num_channels == 1;
    for (int i = 0; i < header->num_channels; i++) {
        const EXRChannelInfo *channel = &header->channels[i];
        if (channel->x_sampling != 1 || channel->y_sampling != 1)
            return FAIL(HM_ERROR_UNSUPPORTED, "the EXR file has subsampled channels; save it as RGB");
        const char *known = strlen(channel->name) == 1 ? strchr(NAMES, *channel->name) : NULL;
        if (!is_alone && !known)
            continue;
        if (channel->pixel_type == TINYEXR_PIXELTYPE_UINT)
            return FAIL(HM_ERROR_UNSUPPORTED, "the EXR file holds integers; save it as half or float");
        indices[is_alone ? 0 : known - NAMES] = i;
    }
    if (!is_alone && (indices[0] < 0 || indices[1] < 0 || indices[2] < 0))
        return FAIL(HM_ERROR_UNSUPPORTED, "the EXR file has neither one channel, nor R, G and B");
    return HM_OK;
}

static uint32_t rows_per_band(int compression) {
    return compression == TINYEXR_COMPRESSIONTYPE_PIZ   ? 32
           : compression == TINYEXR_COMPRESSIONTYPE_ZIP ? 16
                                                        : 1;
}

static hm_status find_grid(const EXRHeader *header, size_t file_size, chunk_grid *grid) {
    const EXRBox2i box = header->data_window;
    const uint64_t width = (uint64_t)((int64_t)box.max_x - box.min_x + 1),
                   height = (uint64_t)((int64_t)box.max_y - box.min_y + 1);
    TRY(image_check_size(width, height));
    const uint64_t channels = (uint64_t)header->num_channels, samples = width * height * channels;
    if (samples / MAX_SAMPLES_PER_BYTE > file_size)
        return FAIL_TRUNCATED("EXR");
    if (header->tiled && (header->tile_size_x <= 0 || header->tile_size_y <= 0))
        return FAIL_DAMAGED("its tiles have no size");
    grid->width = (uint32_t)width;
    grid->height = (uint32_t)height;
    grid->chunk_width = header->tiled ? (uint32_t)header->tile_size_x : grid->width;
    grid->chunk_height =
        header->tiled ? (uint32_t)header->tile_size_y : rows_per_band(header->compression_type);
    grid->columns = (grid->width - 1) / grid->chunk_width + 1;
    grid->rows = (grid->height - 1) / grid->chunk_height + 1;
    const uint64_t covered = (uint64_t)grid->columns * grid->chunk_width * grid->rows * grid->chunk_height;
    if (header->tiled && covered > MAX(SAMPLES_ALWAYS_ALLOWED, 4 * samples) / channels)
        return FAIL(HM_ERROR_LIMIT, "the EXR file's tiles of %u x %u are far larger than its image",
                    grid->chunk_width, grid->chunk_height);
    return HM_OK;
}

/* Returns whether a PIZ chunk holds its parts: the range of a bitmap, the bitmap, a length and Huffman data.
 */
static bool is_whole_piz(const uint8_t *chunk, size_t size) {
    if (size < 4)
        return false;
    const size_t first = (size_t)little_endian(chunk, 2), last = (size_t)little_endian(chunk + 2, 2);
    const size_t length_at = 4 + (first <= last ? last - first + 1 : 0);
    if (size < length_at + 4)
        return false;
    const size_t length = u32_at(chunk, length_at);
    return length >= HUFFMAN_HEADER_SIZE && length <= size - length_at - 4;
}

/* Returns a chunk's size without compression. A chunk of that size is stored as it is. */
static uint64_t raw_size(const EXRHeader *header, const chunk_grid *grid, uint32_t column, uint32_t row) {
    uint64_t pixel_size = 0;
    for (int i = 0; i < header->num_channels; i++)
        pixel_size += header->channels[i].pixel_type == TINYEXR_PIXELTYPE_HALF ? 2 : 4;
    return pixel_size * MIN(grid->chunk_width, grid->width - column * grid->chunk_width) *
           MIN(grid->chunk_height, grid->height - row * grid->chunk_height);
}

/* Checks the chunk that is `size` bytes from the end of the file. A tile starts with its column, its row and
   two levels, and a band with its first row. The length of its data follows. */
static hm_status check_chunk(const uint8_t *chunk, size_t size, const EXRHeader *header,
                             const chunk_grid *grid, uint32_t column, uint32_t row) {
    const uint32_t first_row = (uint32_t)header->data_window.min_y + row * grid->chunk_height;
    const uint32_t expected[4] = {header->tiled ? column : first_row, row, 0, 0};
    const size_t count = header->tiled ? 4 : 1, data_at = 4 * count + 4;
    if (size < data_at || u32_at(chunk, 4 * count) > size - data_at)
        return FAIL_TRUNCATED("EXR");
    for (size_t i = 0; i < count; i++)
        if (u32_at(chunk, 4 * i) != expected[i])
            return FAIL_DAMAGED("some of its pixels are out of place");
    const size_t length = u32_at(chunk, 4 * count);
    if (header->compression_type == TINYEXR_COMPRESSIONTYPE_PIZ && !is_whole_piz(chunk + data_at, length) &&
        length != raw_size(header, grid, column, row))
        return FAIL_DAMAGED("some of its pixels do not decompress");
    return HM_OK;
}

/* Checks the chunks of the largest level, whose offsets come first in the table after the header. */
static hm_status check_chunks(const uint8_t *data, size_t size, const EXRHeader *header,
                              const chunk_grid *grid) {
    const size_t table = HEADER_OFFSET + (size_t)header->header_len,
                 count = (size_t)grid->columns * grid->rows;
    if (table > size || count > (size - table) / 8)
        return FAIL_TRUNCATED("EXR");
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t offset = little_endian(data + table + 8 * (size_t)i, 8);
        if (offset <= table || offset > size)
            return FAIL_TRUNCATED("EXR");
        TRY(check_chunk(data + offset, size - (size_t)offset, header, grid, i % grid->columns,
                        i / grid->columns));
    }
    return HM_OK;
}

/* Decodes the largest level, with the top row first and halves widened to floats. */
static hm_status load_planes(const uint8_t *data, size_t size, EXRHeader *header, EXRImage *planes) {
    header->tile_level_mode = TINYEXR_TILE_ONE_LEVEL;
    header->chunk_count = 0;
    header->line_order = 0; /* it only gives the order in the file, but tinyexr would flip the rows */
    for (int i = 0; i < header->num_channels; i++)
        if (header->pixel_types[i] == TINYEXR_PIXELTYPE_HALF)
            header->requested_pixel_types[i] = TINYEXR_PIXELTYPE_FLOAT;
    InitEXRImage(planes);
    planes->num_channels = header->num_channels; /* without it, a failure would leak the planes */
    const char *cause = NULL;
    return LoadEXRImageFromMemory(planes, header, data, size, &cause) == TINYEXR_SUCCESS ? HM_OK
                                                                                         : fail_with(cause);
}

/* Copies one channel of row `y` to every `stride`th float of `out`. */
static void copy_channel(const EXRImage *planes, const chunk_grid *grid, int channel, size_t y, size_t stride,
                         float *out) {
    for (size_t column = 0; column < grid->columns; column++) {
        const EXRTile *tile =
            planes->tiles ? &planes->tiles[y / grid->chunk_height * grid->columns + column] : NULL;
        const float *plane = (const void *)(tile ? tile->images : planes->images)[channel];
        const float *from = plane + (tile ? y % grid->chunk_height : y) * grid->chunk_width;
        const size_t left = column * grid->chunk_width;
        for (size_t x = left; x < MIN(left + grid->chunk_width, grid->width); x++)
            out[x * stride] = from[x - left];
    }
}

static hm_status add_rows(const EXRImage *planes, const chunk_grid *grid, const int indices[4], sink *sink) {
    const uint32_t channels = planes->num_channels == 1 ? 1 : 4;
    TRY(sink_begin(sink, grid->width, grid->height, channels, HM_SAMPLE_F32));
    const size_t length = (size_t)grid->width * channels;
    float *row = host_alloc_raw(sink->host, length * sizeof *row);
    if (!row)
        return FAIL_MEMORY();
    for (size_t i = 0; i < length; i++)
        row[i] = 1; /* for an absent alpha */
    for (size_t y = 0; y < grid->height; y++) {
        for (size_t c = 0; c < channels; c++)
            if (indices[c] >= 0)
                copy_channel(planes, grid, indices[c], y, channels, row + c);
        sink_add_row(sink, row);
    }
    host_free(sink->host, row);
    return HM_OK;
}

static hm_status decode(const uint8_t *data, size_t size, EXRHeader *header, sink *sink) {
    int indices[4] = {-1, -1, -1, -1};
    chunk_grid grid;
    EXRImage planes;
    TRY(parse_header(data, size, header));
    TRY(find_channels(header, indices));
    TRY(find_grid(header, size, &grid));
    TRY(check_chunks(data, size, header, &grid));
    TRY(load_planes(data, size, header, &planes));
    hm_status status = add_rows(&planes, &grid, indices, sink);
    FreeEXRImage(&planes);
    return status;
}

hm_status exr_decode(const uint8_t *data, size_t size, sink *sink) {
    EXRHeader header;
    InitEXRHeader(&header);
    hm_status status = decode(data, size, &header, sink);
    FreeEXRHeader(&header);
    return status;
}

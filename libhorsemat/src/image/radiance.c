/* Decodes Radiance RGBE (.hdr). stb_image's reader never returns from a truncated file, and holds the whole
   image in memory. */
#include "image/codecs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_RUN = 127 };

typedef struct reader {
    const uint8_t *at, *end;
} reader;

static size_t remaining(const reader *reader) {
    return (size_t)(reader->end - reader->at);
}

/* Reads one line, and keeps as much of it as fits. */
static hm_status read_line(reader *reader, char *line, size_t size) {
    const uint8_t *newline = memchr(reader->at, '\n', remaining(reader));
    if (!newline)
        return FAIL_TRUNCATED("HDR");
    size_t length = MIN((size_t)(newline - reader->at), size - 1);
    memcpy(line, reader->at, length);
    line[length] = '\0';
    line[strcspn(line, "\r")] = '\0';
    reader->at = newline + 1;
    return HM_OK;
}

static hm_status read_header(reader *reader, uint64_t *width, uint64_t *height) {
    char line[64], *rest = line;
    do {
        TRY(read_line(reader, line, sizeof line));
        if (strcmp(line, "FORMAT=32-bit_rle_xyze") == 0)
            return FAIL(HM_ERROR_UNSUPPORTED, "the HDR file holds XYZ; save it as RGB");
    } while (*line);
    TRY(read_line(reader, line, sizeof line));
    if (strncmp(line, "-Y ", 3) == 0)
        *height = strtoull(line + 3, &rest, 10);
    if (rest == line || strncmp(rest, " +X ", 4) != 0)
        return FAIL(HM_ERROR_UNSUPPORTED, "the HDR file's size is not given as \"-Y height +X width\"");
    *width = strtoull(rest + 4, NULL, 10);
    return image_check_size(*width, *height);
}

/* Reads one run-length encoded component of a row. */
static hm_status read_component(reader *reader, uint8_t *out, size_t width) {
    for (size_t x = 0; x < width;) {
        if (remaining(reader) < 2)
            return FAIL_TRUNCATED("HDR");
        bool is_run = *reader->at > 128;
        size_t count = *reader->at++ - (is_run ? 128U : 0), stored = is_run ? 1 : count;
        if (count == 0 || count > width - x)
            return FAIL(HM_ERROR_INVALID_DATA, "the HDR file is damaged: a run does not fit its row");
        if (remaining(reader) < stored)
            return FAIL_TRUNCATED("HDR");
        if (is_run)
            memset(out + x, *reader->at, count);
        else
            memcpy(out + x, reader->at, count);
        x += count;
        reader->at += stored;
    }
    return HM_OK;
}

/* Reads a row as four planes: red, green, blue and the exponent. */
static hm_status read_row(reader *reader, uint8_t *planes, size_t width) {
    const uint8_t marker[4] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    if (width >= 8 && remaining(reader) >= 4 && memcmp(reader->at, marker, 4) == 0) {
        reader->at += 4;
        for (size_t c = 0; c < 4; c++)
            TRY(read_component(reader, planes + c * width, width));
        return HM_OK;
    }
    if (remaining(reader) < 4 * width)
        return FAIL_TRUNCATED("HDR");
    for (size_t i = 0; i < 4 * width; i++)
        planes[i % 4 * width + i / 4] = reader->at[i];
    reader->at += 4 * width;
    return HM_OK;
}

/* Converts a row's planes to RGBA floats. */
static void convert_row(const uint8_t *restrict planes, size_t width, float *restrict row) {
    for (size_t x = 0; x < width; x++) {
        /* Build the float 2^(exponent - 128) from its bits. It becomes 0 if it would be subnormal. */
        uint32_t exponent = planes[3 * width + x], bits = (exponent - (exponent != 0)) << 23;
        float scale;
        memcpy(&scale, &bits, sizeof scale);
        for (size_t c = 0; c < 3; c++)
            row[4 * x + c] = MIN((float)planes[c * width + x] / 256 * scale, SINK_MAX_SAMPLE);
        row[4 * x + 3] = 1;
    }
}

/* A panorama usually keeps its size. The sink would then change nothing, so rows are written directly to its
   output. */
static hm_status decode_rows(reader *reader, float *row, sink *sink) {
    const image *out = &sink->out;
    size_t width = sink->source.width;
    uint8_t *planes = (uint8_t *)(row + 4 * width);
    bool is_direct = out->width == width && out->height == sink->source.height && !sink->request.normal;
    for (size_t y = 0; y < sink->source.height; y++) {
        TRY(read_row(reader, planes, width));
        convert_row(planes, width, is_direct ? (float *)out->pixels + 4 * width * y : row);
        if (is_direct)
            continue;
        for (size_t x = 1; x < width; x++) /* the sink takes RGB */
            memmove(row + 3 * x, row + 4 * x, 3 * sizeof *row);
        sink_add_row(sink, row);
    }
    return HM_OK;
}

hm_status radiance_decode(const uint8_t *data, size_t size, sink *sink) {
    reader reader = {data, data + size};
    uint64_t width = 0, height = 0;
    TRY(read_header(&reader, &width, &height));
    if (height * MIN(4 * width, 4 + 8 * (width / MAX_RUN)) > remaining(&reader))
        return FAIL_TRUNCATED("HDR");
    TRY(sink_begin(sink, (uint32_t)width, (uint32_t)height, 3, HM_SAMPLE_F32));
    float *row = host_alloc(sink->host, width * (4 * sizeof(float) + 4));
    hm_status status = row ? decode_rows(&reader, row, sink) : FAIL_MEMORY();
    host_free(sink->host, row);
    return status;
}

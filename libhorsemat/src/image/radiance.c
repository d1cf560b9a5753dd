/* Decodes Radiance RGBE (.hdr). stb_image's reader loops for ever on a truncated file, and holds the image
   whole. */
#include "image/codecs.h"

#include <math.h>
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

/* Reads one run-length encoded component of a row into every fourth byte. */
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
        for (size_t i = 0; i < count; i++)
            out[4 * x++] = reader->at[is_run ? 0 : i];
        reader->at += stored;
    }
    return HM_OK;
}

static hm_status read_row(reader *reader, uint8_t *rgbe, size_t width) {
    const uint8_t marker[4] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    if (width >= 8 && remaining(reader) >= 4 && memcmp(reader->at, marker, 4) == 0) {
        reader->at += 4;
        for (size_t c = 0; c < 4; c++)
            TRY(read_component(reader, rgbe + c, width));
        return HM_OK;
    }
    if (remaining(reader) < 4 * width)
        return FAIL_TRUNCATED("HDR");
    memcpy(rgbe, reader->at, 4 * width);
    reader->at += 4 * width;
    return HM_OK;
}

static hm_status decode_rows(reader *reader, float *row, sink *sink) {
    size_t width = sink->source.width;
    uint8_t *rgbe = (uint8_t *)(row + 3 * width);
    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = ldexpf(1, exponent - 128 - 8);
    for (uint32_t y = 0; y < sink->source.height; y++) {
        TRY(read_row(reader, rgbe, width));
        for (size_t x = 0; x < width; x++)
            for (size_t c = 0; c < 3; c++)
                row[3 * x + c] = (float)rgbe[4 * x + c] * scales[rgbe[4 * x + 3]];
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
    float *row = host_alloc(sink->host, width * (3 * sizeof(float) + 4));
    hm_status status = row ? decode_rows(&reader, row, sink) : FAIL_MEMORY();
    host_free(sink->host, row);
    return status;
}

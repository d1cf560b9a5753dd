/* Creates JPEG files with libjpeg-turbo, and checks jpeg_shrink against it. The test and the fuzzer share
   this file. */
#pragma once

#include "check.h"
#include "image/jpeg_shrink.h"

#include <jerror.h>
#include <setjmp.h>
#include <string.h>

typedef struct jpeg_recipe {
    uint32_t width, height, seed;
    int components, across, down; /* the last two are luma's blocks in an MCU */
    int quality, noise;           /* noise is in 8-bit steps, up to 128 */
    uint32_t restart_interval, flat_rows;
    bool optimize;
} jpeg_recipe;

typedef struct jpeg_file {
    unsigned char *data;
    unsigned long size;
} jpeg_file;

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
} jpeg_reader;

/* Fails on the warnings that the product treats as errors. */
static inline void on_jpeg_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    CHECK(level >= 0 || (code != JWRN_JPEG_EOF && code != JWRN_HIT_MARKER && code != JWRN_HUFF_BAD_CODE &&
                         code != JWRN_MUST_RESYNC));
}

static inline void open_jpeg(jpeg_reader *reader, jpeg_file file) {
    reader->jpeg.err = jpeg_std_error(&reader->errors);
    reader->errors.emit_message = on_jpeg_message;
    jpeg_create_decompress(&reader->jpeg);
    jpeg_mem_src(&reader->jpeg, file.data, file.size);
    jpeg_read_header(&reader->jpeg, TRUE);
}

/* Encodes flat rows, and below them triangle waves with noise. */
static inline jpeg_file make_jpeg(jpeg_recipe recipe) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_file file = {0};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &file.data, &file.size);
    jpeg.image_width = recipe.width;
    jpeg.image_height = recipe.height;
    jpeg.input_components = recipe.components;
    jpeg.in_color_space = recipe.components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, recipe.quality, TRUE);
    jpeg.comp_info[0].h_samp_factor = recipe.across;
    jpeg.comp_info[0].v_samp_factor = recipe.down;
    jpeg.restart_interval = recipe.restart_interval;
    jpeg.optimize_coding = recipe.optimize;
    jpeg_start_compress(&jpeg, TRUE);
    const uint32_t channels = (uint32_t)recipe.components;
    JSAMPROW row = malloc((size_t)recipe.width * channels);
    for (uint32_t y = 0, random = recipe.seed; y < recipe.height; y++) {
        for (uint32_t i = 0; i < recipe.width * channels; i++) {
            random = random * 1664525 + 1013904223;
            int wave = abs((int)((i / channels * (1 + i % channels) + 2 * y) % 128) - 64);
            int noise = ((int)(random >> 24) - 128) * recipe.noise / 256;
            row[i] = (JSAMPLE)(y < recipe.flat_rows ? 77 : 96 + wave + noise);
        }
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    free(row);
    return file;
}

static inline void on_jpeg_error(j_common_ptr jpeg) {
    longjmp(jpeg->client_data, 1);
}

static inline bool write_coefficients(j_compress_ptr writer, jvirt_barray_ptr *coefficients) {
    writer->err->error_exit = on_jpeg_error;
    if (setjmp(writer->client_data))
        return false;
    jpeg_write_coefficients(writer, coefficients);
    jpeg_finish_compress(writer);
    return true;
}

/* Has libjpeg decode the coefficients, and write them with other codes and a restart after every MCU, which
   synchronises every lane at once. The size is 0 if they are too large to write. */
static inline jpeg_file transcode_jpeg(jpeg_file file) {
    jpeg_reader reader;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    struct jpeg_compress_struct writer = {.err = jpeg_std_error(&errors), .client_data = escape};
    open_jpeg(&reader, file);
    jvirt_barray_ptr *coefficients = jpeg_read_coefficients(&reader.jpeg);
    jpeg_file out = {.size = 4 * file.size + 65536};
    out.data = malloc(out.size);
    jpeg_create_compress(&writer);
    jpeg_mem_dest(&writer, &out.data, &out.size);
    jpeg_copy_critical_parameters(&reader.jpeg, &writer);
    writer.restart_interval = 1;
    writer.optimize_coding = TRUE;
    if (!write_coefficients(&writer, coefficients))
        out.size = 0;
    jpeg_destroy_compress(&writer);
    jpeg_destroy_decompress(&reader.jpeg);
    return out;
}

static inline bool shrink_jpeg(const host *host, jpeg_file file, uint32_t divisor, bool is_color,
                               image *out) {
    jpeg_reader reader;
    open_jpeg(&reader, file);
    bool is_done = jpeg_shrink(host, &reader.jpeg, divisor, is_color, out);
    jpeg_destroy_decompress(&reader.jpeg);
    return is_done;
}

/* Returns whether the file is shrunk. If so, libjpeg must accept it and find the same coefficients. */
static inline bool check_jpeg_coefficients(jpeg_file file, uint32_t divisor, bool is_color) {
    static const host HOST = {0};
    image ours, theirs;
    if (!shrink_jpeg(&HOST, file, divisor, is_color, &ours))
        return false;
    jpeg_file twin = transcode_jpeg(file);
    if (twin.size) {
        CHECK(shrink_jpeg(&HOST, twin, divisor, is_color, &theirs));
        CHECK(memcmp(ours.pixels, theirs.pixels, image_size(&ours)) == 0);
        host_free(&HOST, theirs.pixels);
    }
    host_free(&HOST, ours.pixels);
    free(twin.data);
    return true;
}

/* Returns where the scan's data starts. */
static inline size_t jpeg_scan_start(jpeg_file file) {
    jpeg_reader reader;
    open_jpeg(&reader, file);
    size_t start = (size_t)(reader.jpeg.src->next_input_byte - file.data);
    jpeg_destroy_decompress(&reader.jpeg);
    return start;
}

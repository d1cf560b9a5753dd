/* Tests the downscaling JPEG decoder against libjpeg-turbo. */
#include "jpeg_check.h"

#include <math.h>

static const host HOST = {0};

/* The sides are not multiples of the MCU size. */
static const jpeg_recipe PHOTO = {
    .width = 328, .height = 264, .components = 3, .across = 2, .down = 2, .quality = 92, .noise = 16};

/* Returns the root mean square difference from libjpeg's whole image, averaged over boxes. */
static double error_from_whole(jpeg_file file, const image *shrunk, size_t divisor) {
    jpeg_reader reader;
    open_jpeg(&reader, file);
    reader.jpeg.do_fancy_upsampling = FALSE;
    jpeg_start_decompress(&reader.jpeg);
    const size_t channels = (size_t)reader.jpeg.output_components,
                 pitch = reader.jpeg.output_width * channels;
    CHECK(shrunk->width * divisor == reader.jpeg.output_width);
    CHECK(shrunk->height * divisor == reader.jpeg.output_height);
    uint8_t *rows = malloc(divisor * pitch);
    double sum = 0;
    for (size_t y = 0; y < shrunk->height; y++) {
        for (JSAMPROW row = rows; row < rows + divisor * pitch; row += pitch)
            jpeg_read_scanlines(&reader.jpeg, &row, 1);
        const uint8_t *ours = (uint8_t *)shrunk->pixels + y * image_row_size(shrunk);
        for (size_t i = 0; i < shrunk->width * channels; i++) {
            size_t x = i / channels, c = i % channels, total = 0;
            for (size_t n = 0; n < divisor * divisor; n++)
                total += rows[n / divisor * pitch + (x * divisor + n % divisor) * channels + c];
            sum += pow((double)total / (double)(divisor * divisor) - ours[x * shrunk->channels + c], 2);
        }
    }
    free(rows);
    jpeg_destroy_decompress(&reader.jpeg);
    return sqrt(sum / shrunk->width / shrunk->height / (double)channels);
}

static void test_every_layout_and_scale_gives_the_average_of_the_whole_image(void) {
    static const int LAYOUTS[][3] = {{1, 1, 1}, {3, 1, 1}, {3, 2, 1}, {3, 1, 2}, {3, 2, 2}, {3, 4, 1}};
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++) {
        jpeg_recipe recipe = PHOTO;
        recipe.components = LAYOUTS[i][0];
        recipe.across = LAYOUTS[i][1];
        recipe.down = LAYOUTS[i][2];
        jpeg_file file = make_jpeg(recipe);
        for (uint32_t divisor = recipe.across > 2 ? 4 : 2; divisor <= 8; divisor *= 2) {
            image shrunk;
            CHECK(shrink_jpeg(&HOST, file, divisor, false, &shrunk));
            CHECK(error_from_whole(file, &shrunk, divisor) < 0.6);
            host_free(&HOST, shrunk.pixels);
            CHECK(check_jpeg_coefficients(file, divisor, false));
            CHECK(check_jpeg_coefficients(file, divisor, true));
        }
        free(file.data);
    }
}

/* Flat rows repeat, so lanes that start unsynchronised stay that way. At quality 100, blocks have no
   end-of-block code. */
static void test_lanes_give_the_same_bytes_as_one_decoder(void) {
    static const uint32_t INTERVALS[] = {0, 2, 100}, FLAT_ROWS[] = {0, 200, 264};
    for (size_t i = 0; i < 36; i++) {
        jpeg_recipe recipe = PHOTO;
        recipe.restart_interval = INTERVALS[i % 3];
        recipe.flat_rows = FLAT_ROWS[i / 3 % 3];
        recipe.quality = i / 9 % 2 ? 100 : 60;
        recipe.optimize = i / 18;
        recipe.noise = 128;
        jpeg_file file = make_jpeg(recipe);
        CHECK(check_jpeg_coefficients(file, 4, false));
        free(file.data);
    }
}

static void test_a_short_scan_is_left_to_libjpeg(void) {
    jpeg_file file = make_jpeg(PHOTO);
    const size_t start = jpeg_scan_start(file);
    for (file.size -= 2; file.size > start + 2; file.size -= (uint32_t)(file.size - start) / 8 + 1) {
        CHECK(!check_jpeg_coefficients(file, 4, false));
        memcpy(file.data + file.size - 2, (const uint8_t[]){0xFF, JPEG_EOI}, 2);
        CHECK(!check_jpeg_coefficients(file, 4, false));
    }
    free(file.data);
}

static void test_a_damaged_scan_is_refused_or_read_as_libjpeg_does(void) {
    for (size_t i = 0; i < 40; i++) {
        jpeg_recipe recipe = PHOTO;
        recipe.restart_interval = (uint32_t[]){0, 1, 100}[i % 3];
        jpeg_file file = make_jpeg(recipe);
        const size_t start = jpeg_scan_start(file);
        file.data[start + (file.size - start) * i / 40] ^= (uint8_t)(1 << i % 8);
        check_jpeg_coefficients(file, 4, false);
        free(file.data);
    }
}

static void test_a_restart_marker_out_of_order_is_left_to_libjpeg(void) {
    jpeg_recipe recipe = PHOTO;
    recipe.restart_interval = 100;
    jpeg_file file = make_jpeg(recipe);
    uint8_t *at = file.data + jpeg_scan_start(file);
    while (at[0] != 0xFF || at[1] != JPEG_RST0)
        at++;
    at[1] = JPEG_RST0 + 4;
    CHECK(!check_jpeg_coefficients(file, 4, false));
    free(file.data);
}

/* Each scan has the markers that its header promises, but after the wrong MCUs. */
static void test_restart_markers_at_the_wrong_interval_are_left_to_libjpeg(void) {
    static const uint8_t INTERVALS[][2] = {{100, 101}, {101, 100}};
    for (size_t i = 0; i < COUNT_OF(INTERVALS); i++) {
        jpeg_recipe recipe = PHOTO;
        recipe.restart_interval = INTERVALS[i][0];
        jpeg_file file = make_jpeg(recipe);
        uint8_t *at = file.data;
        while (memcmp(at, (const uint8_t[]){0xFF, 0xDD, 0, 4}, 4) != 0)
            at++;
        at[5] = INTERVALS[i][1];
        CHECK(!check_jpeg_coefficients(file, 4, false));
        free(file.data);
    }
}

static void *fail_one(void *countdown, void *memory, size_t size) {
    if (size == 0)
        free(memory);
    return size == 0 || (*(int *)countdown)-- == 0 ? NULL : realloc(memory, size);
}

static void test_any_allocation_may_fail(void) {
    jpeg_file file = make_jpeg(PHOTO);
    image shrunk;
    int countdown = 0;
    const host failing = {.reallocate = fail_one, .user = &countdown};
    for (int next = 1; !shrink_jpeg(&failing, file, 4, true, &shrunk); next++) {
        CHECK(countdown < 0);
        countdown = next;
    }
    CHECK(countdown >= 0);
    host_free(&failing, shrunk.pixels);
    free(file.data);
}

int main(void) {
    test_every_layout_and_scale_gives_the_average_of_the_whole_image();
    test_lanes_give_the_same_bytes_as_one_decoder();
    test_a_short_scan_is_left_to_libjpeg();
    test_a_damaged_scan_is_refused_or_read_as_libjpeg_does();
    test_a_restart_marker_out_of_order_is_left_to_libjpeg();
    test_restart_markers_at_the_wrong_interval_are_left_to_libjpeg();
    test_any_allocation_may_fail();
    return 0;
}

/* Shrinks JPEG files, and compares with libjpeg-turbo. Lanes need longer scans than mutation would find, so
   an input is a recipe for a file, and then edits of three bytes each: a place in the scan, and bits to flip.
 */
#include "../tests/jpeg_check.h"
#include "fuzz.h"

enum { RECIPE_SIZE = 10 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < RECIPE_SIZE)
        return 0;
    const jpeg_recipe recipe = {.width = 8 + 8U * (data[0] % 48),
                                .height = 8 + 8U * (data[1] % 48),
                                .components = data[2] & 1 ? 1 : 3,
                                .across = 1 << data[3] % 3,
                                .down = data[3] % 3 < 2 && data[2] & 2 ? 2 : 1,
                                .optimize = data[2] & 4,
                                .quality = 100 - data[4] % 100,
                                .noise = data[5] / 2,
                                .restart_interval = data[2] & 8 ? data[6] : 0,
                                .flat_rows = data[2] & 16 ? data[7] : 0,
                                .seed = data[8]};
    jpeg_file file = make_jpeg(recipe);
    const size_t start = jpeg_scan_start(file), length = file.size - start - 2;
    for (size_t i = RECIPE_SIZE; i + 3 <= size; i += 3)
        file.data[start + (length * (data[i] << 8 | data[i + 1]) >> 16)] ^= data[i + 2];
    const uint32_t divisor = 2U << data[9] % 3;
    const bool is_color = data[2] & 32, is_edited = size >= RECIPE_SIZE + 3;
    const bool is_supported = recipe.components == 1 || 8U * MAX(recipe.across, recipe.down) / divisor <= 8;
    CHECK(check_jpeg_coefficients(file, divisor, is_color) || is_color || is_edited || !is_supported);
    free(file.data);
    return 0;
}

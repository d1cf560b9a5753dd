/* Parts that have paths the public calls cannot choose between. The random numbers are seeded. */
#include "check.h"

#include "core/map.h"
#include "image/png_filter.h"

#include <string.h>

static uint32_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*state >> 33);
}

static void test_simd_unfiltering_equals_the_portable(void) {
    enum { SIZE = 240 };
    uint64_t state = 1;
    uint8_t row[SIZE + PNG_ROW_SLACK], above[sizeof row], fast[sizeof row], portable[sizeof row];
    for (size_t round = 0; round < 4000; round++) {
        const size_t steps[] = {1, 2, 3, 4, 6, 8}, step = steps[round % 6];
        for (size_t i = 0; i < sizeof row; i++) {
            row[i] = (uint8_t)next_random(&state);
            above[i] = (uint8_t)next_random(&state);
        }
        CHECK(png_unfilter((int)(round % 5), row, above, fast, SIZE, step));
        CHECK(png_unfilter_portable((int)(round % 5), row, above, portable, SIZE, step));
        CHECK(memcmp(fast, portable, SIZE) == 0);
    }
}

static bool drop_odd(void *value, void *user) {
    char *present = value;
    bool is_odd = (present - (char *)user) % 2;
    *present = (char)!is_odd;
    return is_odd;
}

static void test_a_map_agrees_with_an_array(void) {
    enum { KEYS = 300 };
    const host host = {0};
    map map = {.host = &host};
    char present[KEYS] = {0};
    uint64_t state = 2;
    for (int round = 1; round <= 20000; round++) {
        uint32_t key = next_random(&state) % KEYS;
        present[key] = (char)(next_random(&state) % 2);
        if (present[key])
            CHECK(map_put(&map, hash_number(0, key), &present[key]));
        else
            map_remove(&map, hash_number(0, key));
        if (round % 500 == 0)
            map_drop(&map, drop_odd, present);
        for (key = 0; key < KEYS && round % 50 == 0; key++)
            CHECK(map_get(&map, hash_number(0, key)) == (present[key] ? &present[key] : NULL));
    }
    map_free(&map);
}

int main(void) {
    test_simd_unfiltering_equals_the_portable();
    test_a_map_agrees_with_an_array();
    return 0;
}

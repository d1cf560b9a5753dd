/* Tests internal code paths that the public calls cannot select. The random numbers are seeded. */
#include "check.h"

#include "core/cpu.h"
#include "core/json.h"
#include "core/map.h"
#include "image/png_filter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*state >> 33);
}

static void test_simd_unfiltering_equals_the_portable(void) {
    enum { PITCH = 240 + 2 * PNG_ROW_MARGIN, START = PITCH + PNG_ROW_MARGIN };
    uint64_t state = 1;
    for (size_t round = 0; round < 300 && cpu_has_avx2(); round++) {
        uint8_t fast[(PNG_BAND_ROWS + 1) * PITCH] = {0}, portable[sizeof fast];
        const size_t steps[] = {1, 2, 3, 4, 6, 8}, step = steps[round % 6];
        png_band band = {fast + START, PITCH, step * (1 + next_random(&state) % 30), step, {0}};
        for (size_t i = 0; i < (PNG_BAND_ROWS + 1) * band.size; i++) /* small values make ties */
            fast[i / band.size * PITCH + PNG_ROW_MARGIN + i % band.size] =
                (uint8_t)(next_random(&state) % (round % 4 ? 256 : 3));
        for (size_t y = 0; y < PNG_BAND_ROWS; y++)
            band.filters[y] = (uint8_t)(next_random(&state) % 5);
        memcpy(portable, fast, sizeof fast);
        png_unfilter(&band, true);
        band.rows = portable + START;
        png_unfilter(&band, false);
        for (size_t y = 0; y < PNG_BAND_ROWS; y++)
            CHECK(memcmp(fast + START + y * PITCH, portable + START + y * PITCH, band.size) == 0);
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

static void test_json_numbers_equal_those_of_strtod(void) {
    const host host = {0};
    report report;
    report_init(&report, &host);
    uint64_t state = 1;
    for (uint32_t round = 0; round < 50000; round++) {
        char text[64];
        uint32_t whole = next_random(&state), fraction = next_random(&state);
        (void)snprintf(text, sizeof text, "%s%u.%0*u%s", round % 2 ? "-" : "",
                       whole >> next_random(&state) % 32, (int)(round % 17), fraction >> round % 31,
                       round % 7 ? "" : "E-3");
        json json;
        CHECK(json_read(&json, "number", text, &report));
        double expected = strtod(text, NULL), found = json.root->valuedouble;
        CHECK(found == expected && copysign(1, found) == copysign(1, expected));
        json_free(&json);
    }
    report_free(&report);
}

static void test_a_json_tree_equals_that_of_cjson(void) {
    static const char TEXT[] = "{\"a\\n\": [true, false, null, -0, 12, [], {}, \"\"], \"\": {\"a\": 1e2},"
                               "\"\\u0041\\u007f\\u0080\\u07FF\\u0800\\uffff\\ud800\\udc00\\udbff\\udfff\":"
                               "\"\\\"\\\\\\/\\b\\f\\n\\r\\t \x7F caf\xC3\xA9\"}";
    const host host = {0};
    report report;
    report_init(&report, &host);
    json json;
    cJSON *expected = cJSON_Parse(TEXT);
    CHECK(json_read(&json, "tree", TEXT, &report) && cJSON_Compare(json.root, expected, true));
    cJSON_Delete(expected);
    json_free(&json);
    report_free(&report);
}

static void keep_length(void *length, hm_severity severity, const char *message) {
    (void)severity;
    *(size_t *)length = strlen(message);
}

static void test_long_messages_end_in_a_whole_character(void) {
    static char euros[3 * STATUS_MESSAGE_SIZE + 1];
    for (size_t i = 0; i + 1 < sizeof euros; i++)
        euros[i] = "\xE2\x82\xAC"[i % 3];
    size_t logged = 0;
    const host host = {.log = keep_length, .user = &logged};
    for (int prefix = 0; prefix < 3; prefix++) {
        host_log(&host, HM_SEVERITY_ERROR, "%.*s%s", prefix, "ab", euros);
        status_set_message("%.*s%s", prefix, "ab", euros);
        CHECK(logged >= STATUS_MESSAGE_SIZE - 4 && logged % 3 == (size_t)prefix);
        CHECK(strlen(hm_error_message()) == logged);
    }
}

int main(void) {
    test_long_messages_end_in_a_whole_character();
    test_json_numbers_equal_those_of_strtod();
    test_a_json_tree_equals_that_of_cjson();
    test_simd_unfiltering_equals_the_portable();
    test_a_map_agrees_with_an_array();
    return 0;
}

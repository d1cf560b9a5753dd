/* What the image targets share. */
#pragma once

#include "core/map.h"
#include "fuzz.h"
#include "image/mips.h"

/* A few bytes can rightly claim gigabytes, which would leave no time for anything else. */
static inline void *fuzz_reallocate(void *user, void *memory, size_t size) {
    (void)user;
    if (size == 0)
        free(memory);
    return size == 0 || size > 4 << 20 ? NULL : realloc(memory, size);
}

static const host FUZZ_HOST = {.reallocate = fuzz_reallocate};

/* Decodes a file for a device that takes every block format, so a DDS or KTX2 file's own levels are kept. */
static inline void fuzz_decode_mips(const uint8_t *data, size_t size, image_request request) {
    mips chain = {0};
    if (mips_decode(&FUZZ_HOST, data, size, request, ~(uint32_t)ONLY_WHOLE_BLOCKS, &chain) == HM_OK) {
        const image *last = &chain.levels[chain.count - 1];
        CHECK(last->width == 1 && last->height == 1);
        for (uint32_t i = 0; i < chain.count; i++) /* so that a sanitizer sees a level that is too short */
            hash_bytes(0, chain.levels[i].pixels, mips_level_size(&chain, i));
    }
    mips_free(&FUZZ_HOST, &chain);
}

/* Decodes a file as it is, and for each use that takes another path through the decoders and the sink. */
static inline void fuzz_decode(const uint8_t *data, size_t size) {
    static const image_request REQUESTS[] = {{.as_is = true},
                                             {.limit = 4},
                                             {.limit = 8, .srgb = true},
                                             {.limit = 16, .widen = true},
                                             {.limit = 5, .normal = true, .deep = true, .exact = true},
                                             {.limit = 3, .srgb = true, .cutout = true}};
    for (size_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        image decoded;
        if (image_decode(&FUZZ_HOST, data, size, REQUESTS[i], &decoded) != HM_OK) {
            CHECK(*hm_error_message());
            continue;
        }
        CHECK(!REQUESTS[i].limit || MAX(decoded.width, decoded.height) <= REQUESTS[i].limit);
        CHECK(image_hash(&decoded) == image_hash(&decoded)); /* which reads every pixel */
        image_free(&FUZZ_HOST, &decoded);
    }
    fuzz_decode_mips(data, size, (image_request){.limit = 16, .srgb = size % 2, .cutout = size % 3 == 0});
}

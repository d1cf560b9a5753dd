/* What the image targets share. */
#pragma once

#include "fuzz.h"
#include "image/image.h"

/* A few bytes can rightly claim gigabytes, which would leave no time for anything else. */
static inline void *fuzz_reallocate(void *user, void *memory, size_t size) {
    (void)user;
    if (size == 0)
        free(memory);
    return size == 0 || size > 4 << 20 ? NULL : realloc(memory, size);
}

static const host FUZZ_HOST = {.reallocate = fuzz_reallocate};

/* Decodes a file as it is, and for each use that takes another path through the decoders and the sink. */
static inline void fuzz_decode(const uint8_t *data, size_t size) {
    static const image_request REQUESTS[] = {{.as_is = true},
                                             {.limit = 4},
                                             {.limit = 8, .srgb = true},
                                             {.limit = 16, .widen = true},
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
}

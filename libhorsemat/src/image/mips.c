#include "image/mips.h"

hm_status mips_complete(const host *host, image_request request, mips *mips) {
    for (mips->count = 1;; mips->count++) {
        const image *last = &mips->levels[mips->count - 1];
        if (last->width == 1 && last->height == 1)
            return HM_OK;
        TRY(image_shrink(host, last, request, MAX(last->width / 2, 1), MAX(last->height / 2, 1),
                         &mips->levels[mips->count]));
    }
}

void mips_free(const host *host, mips *mips) {
    for (size_t i = 0; i < IMAGE_MAX_LEVELS; i++)
        image_free(host, &mips->levels[i]);
    mips->count = 0;
}

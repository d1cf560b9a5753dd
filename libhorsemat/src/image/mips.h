/* Holds an image with its mip chain, down to one pixel. */
#pragma once

#include "image/image.h"

typedef struct mips {
    image levels[IMAGE_MAX_LEVELS];
    uint32_t count;
    bool is_one_block; /* the first level's allocation holds the others too */
} mips;

/* Makes the other levels from levels[0], which was decoded with `request`. Call mips_free even if it
   fails. */
hm_status mips_complete(const host *host, image_request request, mips *mips);
void mips_free(const host *host, mips *mips);

/* These keep all the levels as one entry of the disk cache. Reading returns false, and leaves no levels, if
 * it cannot. */
bool mips_read_cached(const host *host, const char *folder, uint64_t key, mips *out);
void mips_write_cached(const host *host, const char *folder, uint64_t key, const mips *mips);

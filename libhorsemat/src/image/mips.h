/* Holds an image with its mip chain, down to one pixel. */
#pragma once

#include "image/bcn.h"
#include "image/image.h"

typedef struct mips {
    image levels[IMAGE_MAX_LEVELS];
    uint32_t count;
    bool has_one_allocation; /* all levels share the first level's allocation */
    block_format blocks;     /* if it is not BLOCKS_NONE, the levels' pixels are compressed in this format */
} mips;

static inline size_t mips_level_size(const mips *mips, uint32_t level) {
    const image *image = &mips->levels[level];
    return mips->blocks ? block_format_size(mips->blocks, image->width, image->height) : image_size(image);
}

/* Decodes an image file, and generates its mips. A DDS or KTX2 file's own compressed levels are kept instead,
   if they would look the same and `block_formats` has the bit of their format. Call mips_free even if it
   fails. */
hm_status mips_decode(const host *host, const void *data, size_t size, image_request request,
                      uint32_t block_formats, mips *out);

/* Generates the other levels from levels[0], which was decoded with `request`. Call mips_free even if it
   fails. */
hm_status mips_complete(const host *host, image_request request, mips *mips);
void mips_free(const host *host, mips *mips);

/* These read and write all the levels as one entry of the disk cache. On a miss, reading returns false and
   leaves `out` unchanged. */
bool mips_read_cached(const host *host, const char *folder, uint64_t key, mips *out);
void mips_write_cached(const host *host, const char *folder, uint64_t key, const mips *mips);

/* A device's buffer with a copy here, so that writing it uploads only what has changed. */
#pragma once

#include "gpu/gpu.h"

typedef struct mirror {
    gpu_buffer *buffer;
    char *bytes;
    size_t size;
} mirror;

/* Makes a mirror, which may be zeroed, at least this large. Growing loses its contents, and they start as
 * zeros. */
hm_status mirror_reserve(gpu *gpu, mirror *mirror, size_t size);
void mirror_free(gpu *gpu, mirror *mirror);

/* Offset and size are multiples of 16. Returns how many bytes it uploaded. */
size_t mirror_write(gpu *gpu, mirror *mirror, size_t offset, size_t size, const void *data);

/* Ranges of a few large uniform buffers, each at the device's alignment. */
typedef struct block_range {
    uint32_t page, offset, size;
} block_range;

typedef struct block_pool {
    ARRAY(mirror) pages;
    ARRAY(block_range) spare;
    uint32_t used;  /* of the last page */
    uint32_t taken; /* ranges, spare or not */
} block_pool;

hm_status block_pool_take(gpu *gpu, block_pool *pool, size_t size, block_range *out);

/* It accepts an empty range, and empties the range. */
void block_pool_give_back(block_pool *pool, block_range *range);
void block_pool_free(gpu *gpu, block_pool *pool);

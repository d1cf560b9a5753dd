/* Suballocates large blocks of device memory, since a driver may allow only 4,096 allocations, and each is
   slow. Initialise a pool as `{.kind = kind}`. A pool needs no clean-up once all its ranges are freed. */
#pragma once

#include "gpu/explicit.h"

typedef struct memory_block memory_block;

typedef struct memory_pool {
    uint32_t kind; /* a value of the backend's choice, which is passed to block_create */
    memory_block *blocks;
} memory_pool;

typedef struct memory_range {
    void *memory; /* the handle that block_create returned */
    uint64_t offset;
    memory_block *block;
    uint64_t start, end; /* the range's extent, including the padding before `offset` */
} memory_range;

/* Allocates a range for a resource. Blocks must be aligned for any resource of their kind. */
hm_status memory_pool_allocate(gpu *gpu, memory_pool *pool, uint64_t size, uint64_t alignment,
                               memory_range *out);

/* Frees a range, which may be zeroed. It cannot fail. */
void memory_range_free(gpu *gpu, const memory_range *range);

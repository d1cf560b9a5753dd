/* Divides large blocks of a device's memory among many resources, since a driver may allow only 4,096
   allocations, and each is slow. Start a pool as `{.kind = kind}`. It holds nothing once all its ranges are
   freed. */
#pragma once

#include "gpu/explicit.h"

typedef struct memory_block memory_block;

typedef struct memory_pool {
    uint32_t kind; /* the backend's own, for block_create */
    memory_block *blocks;
} memory_pool;

typedef struct memory_range {
    void *memory; /* from block_create */
    uint64_t offset;
    memory_block *block;
    uint64_t start, end; /* with the padding before `offset` */
} memory_range;

/* Finds room for a resource. Blocks must be aligned for any resource of their kind. */
hm_status memory_pool_allocate(gpu *gpu, memory_pool *pool, uint64_t size, uint64_t alignment,
                               memory_range *out);

/* Frees a range, which may be zeroed. It cannot fail. */
void memory_range_free(gpu *gpu, const memory_range *range);

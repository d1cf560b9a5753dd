#include "gpu/memory_pool.h"

#include <string.h>

/* Blocks grow with the pool. A resource that is larger than the next block gets one of its own. */
enum { MIN_BLOCK = 4 << 20, MAX_BLOCK = 64 << 20 };

typedef struct gap {
    uint64_t start, end;
} gap;

struct memory_block {
    memory_pool *pool;
    memory_block *next;
    void *memory;
    uint64_t size;
    size_t range_count;
    /* Sorted, and never adjacent. The capacity is at least range_count + 1, so that freeing a range cannot
       fail. */
    ARRAY(gap) gaps;
};

static void remove_gap(memory_block *block, size_t index) {
    gap *at = block->gaps.items + index;
    memmove(at, at + 1, (--block->gaps.count - index) * sizeof *at);
}

static void free_block(gpu *gpu, memory_block *block) {
    memory_block **link = &block->pool->blocks;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    if (block->memory)
        explicit_of(gpu)->api->block_free(gpu, block->memory);
    host_free(gpu->host, block->gaps.items);
    host_free(gpu->host, block);
}

static hm_status add_block(gpu *gpu, memory_pool *pool, uint64_t min_size) {
    uint64_t pool_size = 0;
    for (const memory_block *each = pool->blocks; each; each = each->next)
        pool_size += each->size;
    memory_block *block = host_alloc(gpu->host, sizeof *block);
    if (!block)
        return FAIL_MEMORY();
    *block =
        (memory_block){pool, pool->blocks, .size = MAX(min_size, MIN(MAX(pool_size, MIN_BLOCK), MAX_BLOCK))};
    pool->blocks = block;
    hm_status status = ARRAY_RESERVE(gpu->host, block->gaps, 2)
                           ? explicit_of(gpu)->api->block_create(gpu, pool->kind, block->size, &block->memory)
                           : FAIL_MEMORY();
    if (status == HM_OK)
        block->gaps.items[block->gaps.count++] = (gap){0, block->size};
    else
        free_block(gpu, block);
    return status;
}

/* Takes the start of the first gap that is large enough. Returns false if there is none. */
static bool take_range(memory_block *block, uint64_t size, uint64_t alignment, memory_range *out) {
    for (size_t i = 0; i < block->gaps.count; i++) {
        gap *gap = &block->gaps.items[i];
        const uint64_t offset = gpu_round_up(gap->start, alignment);
        if (offset + size > gap->end)
            continue;
        *out = (memory_range){block->memory, offset, block, gap->start, offset + size};
        block->range_count++;
        gap->start = out->end;
        if (gap->start == gap->end)
            remove_gap(block, i);
        return true;
    }
    return false;
}

hm_status memory_pool_allocate(gpu *gpu, memory_pool *pool, uint64_t size, uint64_t alignment,
                               memory_range *out) {
    for (memory_block *block = pool->blocks; block; block = block->next) {
        if (!ARRAY_RESERVE(gpu->host, block->gaps, block->range_count + 2))
            return FAIL_MEMORY();
        if (take_range(block, size, alignment, out))
            return HM_OK;
    }
    TRY(add_block(gpu, pool, size));
    take_range(pool->blocks, size, alignment, out);
    return HM_OK;
}

void memory_range_free(gpu *gpu, const memory_range *range) {
    memory_block *block = range->block;
    if (!block)
        return;
    if (--block->range_count == 0) {
        free_block(gpu, block);
        return;
    }
    gap *gaps = block->gaps.items, freed = {range->start, range->end};
    size_t index = 0;
    while (index < block->gaps.count && gaps[index].end < freed.start)
        index++;
    while (index < block->gaps.count && gaps[index].start <= freed.end) {
        freed = (gap){MIN(freed.start, gaps[index].start), MAX(freed.end, gaps[index].end)};
        remove_gap(block, index);
    }
    memmove(gaps + index + 1, gaps + index, (block->gaps.count++ - index) * sizeof *gaps);
    gaps[index] = freed;
}

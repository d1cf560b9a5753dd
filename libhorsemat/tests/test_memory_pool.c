/* Ranges of a memory pool are aligned, never overlap, are used again, and leave no block behind. */
#include "check.h"

#include "gpu/memory_pool.h"

enum { RANGES = 300, ROUNDS = 20000, LARGEST = 1 << 20 };

static uint64_t held, most_held;

static hm_status block_create(gpu *gpu, uint32_t kind, uint64_t size, void **block) {
    (void)gpu, (void)kind;
    uint64_t *own = *block = malloc(sizeof *own);
    CHECK(own);
    held += *own = size;
    most_held = MAX(most_held, held);
    return HM_OK;
}

static void block_free(gpu *gpu, void *block) {
    (void)gpu;
    held -= *(uint64_t *)block;
    free(block);
}

static uint64_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 33;
}

int main(void) {
    static const host HOST;
    static const explicit_api API = {.block_create = block_create, .block_free = block_free};
    static memory_range ranges[RANGES];
    explicit_gpu device = {.base.host = &HOST, .api = &API};
    memory_pool pool = {0};
    for (int round = 0; round < ROUNDS; round++) {
        memory_range *range = &ranges[next_random() % RANGES];
        const uint64_t size = 1 + next_random() % LARGEST, alignment = (uint64_t)1 << next_random() % 17;
        memory_range_free(&device.base, range);
        OK(memory_pool_allocate(&device.base, &pool, size, alignment, range));
        CHECK(range->offset % alignment == 0 && range->offset + size == range->end &&
              range->end <= *(uint64_t *)range->memory);
        for (const memory_range *other = ranges; other != ranges + RANGES; other++)
            CHECK(other == range || other->memory != range->memory || other->end <= range->offset ||
                  range->end <= other->offset);
    }
    CHECK(most_held < (uint64_t)RANGES * LARGEST); /* which is twice what the ranges take, on average */
    for (size_t i = 0; i < RANGES; i++)
        memory_range_free(&device.base, &ranges[i]);
    CHECK(held == 0 && !pool.blocks);
    return 0;
}

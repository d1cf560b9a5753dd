#include "core/pool.h"

#include <stdatomic.h>

enum { FIELD_BITS = 24, FIELD_MAX = (1 << FIELD_BITS) - 1 };

static uint64_t id_of(const pool *pool, uint32_t index) {
    uint64_t generation = pool->slots.items[index].generation;
    return (uint64_t)pool->tag << (2 * FIELD_BITS) | generation << FIELD_BITS | index;
}

void pool_init(pool *pool, const host *host) {
    static atomic_uint pools_made; /* process-wide, so that two contexts never accept each other's ids */
    *pool = (struct pool){.host = host, .tag = (uint16_t)(atomic_fetch_add(&pools_made, 1) % UINT16_MAX + 1)};
}

hm_status pool_add(pool *pool, int kind, void *object, uint64_t *id) {
    if (!pool->first_free) {
        if (pool->slots.count > FIELD_MAX || !ARRAY_PUSH(pool->host, pool->slots, (pool_slot){0})) {
            object_release(object);
            return FAIL_MEMORY();
        }
        pool->first_free = (uint32_t)pool->slots.count;
    }
    uint32_t index = pool->first_free - 1;
    pool_slot *slot = &pool->slots.items[index];
    pool->first_free = slot->next_free;
    slot->object = object;
    slot->kind = kind;
    *id = id_of(pool, index);
    return HM_OK;
}

void *pool_get(const pool *pool, int kind, uint64_t id) {
    uint32_t index = id & FIELD_MAX;
    if (index >= pool->slots.count || id_of(pool, index) != id || pool->slots.items[index].kind != kind)
        return NULL;
    return pool->slots.items[index].object;
}

void pool_remove(pool *pool, uint64_t id) {
    uint32_t index = id & FIELD_MAX;
    pool_slot *slot = &pool->slots.items[index];
    object_release(slot->object);
    slot->object = NULL;
    if (slot->generation == FIELD_MAX)
        return; /* retire the slot, since its next generation would repeat an old id */
    slot->generation++;
    slot->next_free = pool->first_free;
    pool->first_free = index + 1;
}

void pool_free(pool *pool) {
    for (size_t i = 0; i < pool->slots.count; i++)
        object_release(pool->slots.items[i].object);
    host_free(pool->host, pool->slots.items);
    *pool = (struct pool){.host = pool->host};
}

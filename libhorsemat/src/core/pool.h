/* Implements the pool of slots behind handles. An id packs the pool's tag, a generation and a slot index, so
   a stale or foreign id is detected without following a pointer. Each live slot holds a strong reference. */
#pragma once

#include "core/object.h"

typedef struct pool_slot {
    void *object;
    uint32_t generation;
    uint32_t next_free; /* the next free slot's index plus one, or 0 */
    int kind;
} pool_slot;

typedef struct pool {
    const host *host;
    ARRAY(pool_slot) slots;
    uint32_t first_free; /* the first free slot's index plus one, or 0 */
    uint16_t tag;
} pool;

void pool_init(pool *pool, const host *host);

/* Puts an object in a slot and gives its id. It takes over the caller's reference, even when it fails. */
hm_status pool_add(pool *pool, int kind, void *object, uint64_t *id);

/* Returns the object behind an id, or NULL unless the id is live, of this pool and of this kind. */
void *pool_get(const pool *pool, int kind, uint64_t id);

/* Releases the object behind an id, which must be live. */
void pool_remove(pool *pool, uint64_t id);
void pool_free(pool *pool);

/* Implements hashing, and a hash table from 64-bit keys to pointers. Callers use a hash of their real key as
   the key, since a 64-bit collision is far less likely than a hardware fault. Initialise a table with only
   its `host`. */
#pragma once

#include "core/host.h"

/* These hash a value with a seed. Pass one hash as the seed of the next to combine them. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);
uint64_t hash_string(uint64_t seed, const char *string); /* NULL counts as "" */
uint64_t hash_number(uint64_t seed, uint64_t number);

typedef struct map_slot {
    uint64_t key;
    void *value; /* NULL in an empty slot */
} map_slot;

typedef struct map {
    const host *host;
    map_slot *slots;
    size_t count, capacity;
} map;

void *map_get(const map *map, uint64_t key);

/* Adds or replaces an entry. `value` must not be NULL. Returns false when memory runs out. */
bool map_put(map *map, uint64_t key, void *value);
void map_remove(map *map, uint64_t key);

/* Removes each entry for which `drop` returns true. `drop` may be called twice for an entry that is kept. */
void map_drop(map *map, bool (*drop)(void *value, void *user), void *user);
void map_free(map *map);

#include "core/map.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t hash_string(uint64_t seed, const char *string) {
    return string ? hash_bytes(seed, string, strlen(string)) : hash_bytes(seed, "", 0);
}

uint64_t hash_number(uint64_t seed, uint64_t number) {
    /* Hash the seed as data, since XXH3 mixes a seed into such a short input only weakly. */
    const uint64_t pair[2] = {seed, number};
    return XXH3_64bits(pair, sizeof pair);
}

static size_t ideal_slot(const map *map, uint64_t key) {
    return (size_t)((key * UINT64_C(0x9E3779B97F4A7C15)) >> 32) & (map->capacity - 1);
}

/* Returns the slot that holds `key`, or the empty one where it would go. */
static size_t probe(const map *map, uint64_t key) {
    size_t index = ideal_slot(map, key);
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return index;
}

void *map_get(const map *map, uint64_t key) {
    return map->count ? map->slots[probe(map, key)].value : NULL;
}

static bool grow(map *map) {
    struct map grown = {.host = map->host, .count = map->count, .capacity = MAX(2 * map->capacity, 64)};
    grown.slots = host_alloc(map->host, grown.capacity * sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            grown.slots[probe(&grown, map->slots[i].key)] = map->slots[i];
    host_free(map->host, map->slots);
    *map = grown;
    return true;
}

bool map_put(map *map, uint64_t key, void *value) {
    if (2 * (map->count + 1) > map->capacity && !grow(map))
        return false;
    map_slot *slot = &map->slots[probe(map, key)];
    if (!slot->value)
        map->count++;
    *slot = (map_slot){key, value};
    return true;
}

/* Empties a slot, and moves back the entries that had probed past it. */
static void remove_slot(map *map, size_t hole) {
    size_t mask = map->capacity - 1;
    for (size_t next = (hole + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
        if (((next - ideal_slot(map, map->slots[next].key)) & mask) >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
}

void map_remove(map *map, uint64_t key) {
    if (map_get(map, key))
        remove_slot(map, probe(map, key));
}

void map_drop(map *map, bool (*drop)(void *value, void *user), void *user) {
    for (size_t i = 0; i < map->capacity; i++)
        while (map->slots[i].value && drop(map->slots[i].value, user))
            remove_slot(map, i);
}

void map_free(map *map) {
    host_free(map->host, map->slots);
    *map = (struct map){.host = map->host};
}

#include "raster/gbuffer_cache.h"

#include <string.h>

/* The budget holds an image of 1,024 pixels a side, or 24 frames of a turntable at 256. */
enum { BUDGET = 96 << 20, MAX_ENTRIES = 64 };

static struct cached_gbuffer take(gbuffer_cache *cache, size_t index) {
    struct cached_gbuffer *items = cache->entries.items, taken = items[index];
    memmove(items + index, items + index + 1, (--cache->entries.count - index) * sizeof *items);
    return taken;
}

static void evict_oldest(gbuffer_cache *cache) {
    gbuffer *oldest = take(cache, 0).gbuffer;
    cache->size -= gbuffer_size(oldest);
    object_release(oldest);
}

gbuffer *gbuffer_cache_get(gbuffer_cache *cache, uint64_t key) {
    for (size_t i = 0; i < cache->entries.count; i++) {
        if (cache->entries.items[i].key != key)
            continue;
        struct cached_gbuffer found = take(cache, i);
        cache->entries.items[cache->entries.count++] = found;
        return object_retain(found.gbuffer);
    }
    return NULL;
}

hm_status gbuffer_cache_put(gbuffer_cache *cache, uint64_t key, gbuffer *gbuffer) {
    while (cache->entries.count &&
           (cache->size + gbuffer_size(gbuffer) > BUDGET || cache->entries.count == MAX_ENTRIES))
        evict_oldest(cache);
    if (!ARRAY_PUSH(gbuffer->base.host, cache->entries, ((struct cached_gbuffer){key, gbuffer})))
        return FAIL_MEMORY();
    cache->size += gbuffer_size(object_retain(gbuffer));
    return HM_OK;
}

void gbuffer_cache_clear(gbuffer_cache *cache, const host *host) {
    while (cache->entries.count)
        evict_oldest(cache);
    host_free(host, cache->entries.items);
    *cache = (gbuffer_cache){0};
}

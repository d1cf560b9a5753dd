#include "raster/gbuffer_cache.h"

#include <string.h>

/* The budget holds an image of 1,024 pixels a side, or 24 frames of a turntable at 256. */
enum { BUDGET = 96 << 20, MAX_KEPT = 64 };

static struct kept_gbuffer take(gbuffer_cache *cache, size_t index) {
    struct kept_gbuffer *items = cache->kept.items, taken = items[index];
    memmove(items + index, items + index + 1, (--cache->kept.count - index) * sizeof *items);
    return taken;
}

static void evict_oldest(gbuffer_cache *cache) {
    gbuffer *oldest = take(cache, 0).gbuffer;
    cache->size -= gbuffer_size(oldest);
    object_release(oldest);
}

gbuffer *gbuffer_cache_get(gbuffer_cache *cache, uint64_t key) {
    for (size_t i = 0; i < cache->kept.count; i++) {
        if (cache->kept.items[i].key != key)
            continue;
        struct kept_gbuffer found = take(cache, i);
        cache->kept.items[cache->kept.count++] = found;
        return object_retain(found.gbuffer);
    }
    return NULL;
}

hm_status gbuffer_cache_put(gbuffer_cache *cache, uint64_t key, gbuffer *gbuffer) {
    while (cache->kept.count &&
           (cache->size + gbuffer_size(gbuffer) > BUDGET || cache->kept.count == MAX_KEPT))
        evict_oldest(cache);
    if (!ARRAY_PUSH(gbuffer->base.host, cache->kept, ((struct kept_gbuffer){key, gbuffer})))
        return FAIL_MEMORY();
    cache->size += gbuffer_size(object_retain(gbuffer));
    return HM_OK;
}

void gbuffer_cache_clear(gbuffer_cache *cache, const host *host) {
    while (cache->kept.count)
        evict_oldest(cache);
    host_free(host, cache->kept.items);
    *cache = (gbuffer_cache){0};
}

/* Caches the most recently used G-buffers. In a batch of thumbnails, every material is drawn on the same
   few. */
#pragma once

#include "raster/gbuffer.h"

/* Start it zeroed. */
typedef struct gbuffer_cache {
    ARRAY(struct cached_gbuffer {
        uint64_t key;
        gbuffer *gbuffer; /* a strong reference */
    })
    entries; /* ordered from least to most recently used */
    size_t size;
} gbuffer_cache;

/* Returns a new reference, or NULL. */
gbuffer *gbuffer_cache_get(gbuffer_cache *cache, uint64_t key);
hm_status gbuffer_cache_put(gbuffer_cache *cache, uint64_t key, gbuffer *gbuffer);

/* Empties the cache, which can then be used again. */
void gbuffer_cache_clear(gbuffer_cache *cache, const host *host);

/* Defines the cache of a device's textures, keyed by their sources. A file that many materials use is decoded
   once, and a file that has changed on disk is decoded again.

   A texture is first requested. It is then decoded outside the context's lock, either by the first thread
   that requested it or by the cache's loader thread. It is uploaded when a frame draws it, and evicted once
   its material is destroyed, or sooner if the cache is full. */
#pragma once

#include "core/os.h"
#include "gpu/gpu.h"
#include "render/texture_pixels.h"

typedef struct cached_texture cached_texture;

/* While a pin is held, no texture requested since it was taken is evicted, so threads cannot undo each
   other's work. */
typedef struct texture_pin {
    uint64_t since;
    struct texture_pin *older;
} texture_pin;

typedef struct texture_cache {
    texture_pin *pins; /* the newest first */
    const host *host;
    gpu *gpu; /* NULL for the CPU backend */
    uint32_t largest_side, material_textures;
    texture *fallbacks[FALLBACK_NORMAL + 1]; /* used by properties that have no texture */
    os_monitor *lock;                        /* the context's lock */
    map entries;
    map latest;     /* for each source key, the last entry that loaded successfully */
    uint64_t frame; /* counts calls of texture_cache_trim */

    os_thread *loader;
    cached_texture *first_job, *last_job;
    bool is_closing;
} texture_cache;

/* Holds one pass of a thread over a frame's texture requests. Set the first three members, and zero the
   rest. */
typedef struct texture_round {
    const char *cache_folder; /* may be NULL */
    bool in_background;
    /* If this is not NULL, a changed file is loaded in the background, and a failure is reported here. */
    report *reloads;
    ARRAY(cached_texture *) claimed; /* the entries that this thread must decode */
    bool is_waiting;                 /* a requested entry is not decoded yet */
    uint32_t pending;                /* the number of requested entries that are loading in the background */
} texture_round;

/* Free the cache even if this fails. */
hm_status texture_cache_init(texture_cache *cache, const host *host, gpu *gpu, os_monitor *lock);

/* Stops the loading thread, and releases the lock while it waits. Call it before texture_cache_free. */
void texture_cache_stop(texture_cache *cache);
void texture_cache_free(texture_cache *cache);

void texture_cache_pin(texture_cache *cache, texture_pin *pin);
void texture_cache_unpin(texture_cache *cache, const texture_pin *pin);

/* Requests a texture. While it loads in the background, *out is its last good version, or NULL if there is
   none. */
hm_status texture_cache_request(texture_cache *cache, const texture_spec *spec, texture_round *round,
                                cached_texture **out);

/* Ends a round whose requests returned `status`. If any texture was not ready, this releases the lock while
   it decodes or waits, and sets *again. Every result of the round is then stale, and must be requested
   again. */
hm_status texture_cache_finish_round(texture_cache *cache, texture_round *round, hm_status status,
                                     uint32_t *decoded, bool *again);

/* Returns the statistics of a texture's four channels, or NULL if it is not decoded yet. */
const channel_stats *texture_cache_stats(const cached_texture *entry);

/* Returns the mip levels of a texture that has not been uploaded, or NULL for a native texture of the
   host. */
const mips *texture_cache_pixels(const cached_texture *entry, bool *is_srgb);

/* Returns a key that is equal for textures that can be layers of one array. The texture must have been
   requested with keeps_pixels. */
uint64_t texture_cache_shape(const cached_texture *entry);

hm_status texture_cache_upload(texture_cache *cache, cached_texture *entry, gpu_texture **out);
hm_status texture_cache_upload_array(texture_cache *cache, cached_texture *const *layers, uint32_t count,
                                     gpu_texture **out);

/* Ends a frame, and evicts idle textures that exceed the budget, or all idle textures with `evicts_all`. The
   textures that the frame drew always stay. */
void texture_cache_trim(texture_cache *cache, bool evicts_all);

/* Defines the cache of a device's textures, keyed by what they are made from: a file that many materials use
   is decoded once, and a file that has changed on disk is decoded again.

   A texture is first requested. It is then decoded outside the context's lock, by the thread that requested
   it first or by the cache's own, and uploaded when a frame draws it. It is evicted once its material is
   gone, or sooner if the cache is full. */
#pragma once

#include "core/os.h"
#include "gpu/gpu.h"
#include "render/texture_pixels.h"

typedef struct cached_texture cached_texture;

/* While a pin is held, no requested texture is evicted, so threads cannot undo each other's work. */
typedef struct texture_pin {
    uint64_t since;
    struct texture_pin *older;
} texture_pin;

typedef struct texture_cache {
    texture_pin *pins; /* the newest first */
    const host *host;
    gpu *gpu; /* NULL if the CPU reads the pixels */
    uint32_t largest_side, material_textures;
    texture *fallbacks[FALLBACK_NORMAL + 1]; /* what a property shows when it is given nothing */
    os_monitor *lock;                        /* the context's */
    map entries;
    map latest;     /* the last good entry for the same files and use */
    uint64_t frame; /* counts calls of texture_cache_trim */

    os_thread *loader;
    cached_texture *first_job, *last_job;
    bool is_closing;
} texture_cache;

/* Holds one thread's round of requests. Set its options, and start the rest zeroed. */
typedef struct texture_round {
    const char *cache_folder; /* may be NULL */
    bool in_background;
    /* If this is not NULL, a changed file is loaded in the background, and a failure is reported here. */
    report *reloads;
    ARRAY(cached_texture *) claimed; /* for this thread to decode */
    bool is_waiting;                 /* for what another thread has claimed */
    uint32_t pending;                /* in the background */
} texture_round;

/* Free the cache even if this fails. */
hm_status texture_cache_init(texture_cache *cache, const host *host, gpu *gpu, os_monitor *lock);

/* Stops the loading thread, and releases the lock while it waits. Call it before texture_cache_free. */
void texture_cache_stop(texture_cache *cache);
void texture_cache_free(texture_cache *cache);

void texture_cache_pin(texture_cache *cache, texture_pin *pin);
void texture_cache_unpin(texture_cache *cache, const texture_pin *pin);

/* Requests a texture. While it loads in the background, this gives its last good version, or NULL if there is
   none. */
hm_status texture_cache_request(texture_cache *cache, const texture_spec *spec, texture_round *round,
                                cached_texture **out);

/* Ends a round whose requests gave `status`. If anything was not ready, this releases the lock while it
   decodes or waits, and sets *again. Every result of the round is then stale, and must be requested again. */
hm_status texture_cache_finish_round(texture_cache *cache, texture_round *round, hm_status status,
                                     uint32_t *decoded, bool *again);

/* Returns the statistics of a texture's four channels, or NULL if it is not decoded yet. */
const channel_stats *texture_cache_stats(const cached_texture *entry);

/* Returns the levels of a texture that has not been uploaded, or NULL if it is the host's own. */
const mips *texture_cache_pixels(const cached_texture *entry, bool *is_srgb);

/* Returns a key that is equal for textures that can be layers of one array. The texture must keep its
   pixels. */
uint64_t texture_cache_shape(const cached_texture *entry);

hm_status texture_cache_upload(texture_cache *cache, cached_texture *entry, gpu_texture **out);
hm_status texture_cache_upload_array(texture_cache *cache, cached_texture *const *layers, uint32_t count,
                                     gpu_texture **out);

/* Ends a frame, and evicts idle textures. Those that the frame drew stay, however large. With `evicts_all`,
   every other one is evicted. */
void texture_cache_trim(texture_cache *cache, bool evicts_all);

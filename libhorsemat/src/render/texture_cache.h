/* A device's textures, keyed by what they are made from: a file that many materials use is decoded once, and
   a file that has changed on disk is decoded again.

   A texture is first asked for; then decoded outside the context's lock, by the thread that asked first or by
   the cache's own; and uploaded when a frame draws it. It goes once its material has, and sooner if the cache
   is full. */
#pragma once

#include "core/os.h"
#include "gpu/gpu.h"
#include "render/texture_pixels.h"

typedef struct cached_texture cached_texture;

/* While one of these is held, nothing that is asked for is let go, so threads cannot undo each other's work.
 */
typedef struct texture_pin {
    uint64_t since;
    struct texture_pin *older;
} texture_pin;

typedef struct texture_cache {
    texture_pin *pins; /* the newest first */
    gpu *gpu;
    os_monitor *lock; /* the context's */
    map entries;
    map latest;     /* the last good entry for the same files and use */
    uint64_t frame; /* counts calls of texture_cache_trim */

    os_thread *loader;
    cached_texture *first_job, *last_job;
    bool is_closing;
} texture_cache;

/* One thread's round of asking. Start the rest of it zeroed. */
typedef struct texture_round {
    const char *cache_folder; /* may be NULL */
    bool in_background;
    /* If it is not NULL, a changed file is loaded in the background, and this is told if that fails. */
    report *reloads;
    ARRAY(cached_texture *) claimed; /* for this thread to decode */
    bool is_waiting;                 /* for what another thread has claimed */
    uint32_t pending;                /* in the background */
} texture_round;

void texture_cache_init(texture_cache *cache, gpu *gpu, os_monitor *lock);

/* Waits for its thread, without the lock meanwhile. Call it before texture_cache_free. */
void texture_cache_stop(texture_cache *cache);
void texture_cache_free(texture_cache *cache);

void texture_cache_pin(texture_cache *cache, texture_pin *pin);
void texture_cache_unpin(texture_cache *cache, const texture_pin *pin);

/* While a texture loads in the background, this gives its last good version or, with none, NULL. */
hm_status texture_cache_request(texture_cache *cache, const texture_spec *spec, texture_round *round,
                                cached_texture **out);

/* Ends a round, whose asking gave `status`. If anything was not ready, this releases the lock while it
   decodes or waits, and sets *again: all that was asked for is then stale, and must be asked for anew. */
hm_status texture_cache_finish_round(texture_cache *cache, texture_round *round, hm_status status,
                                     uint32_t *decoded, bool *again);

/* For textures that keep their pixels: equal for those that can be layers of one array. */
uint64_t texture_cache_shape(const cached_texture *entry);

hm_status texture_cache_upload(texture_cache *cache, cached_texture *entry, gpu_texture **out);
hm_status texture_cache_upload_array(texture_cache *cache, cached_texture *const *layers, uint32_t count,
                                     gpu_texture **out);

/* Ends a frame. What it drew stays, however large. With `evicts_all`, all the rest goes. */
void texture_cache_trim(texture_cache *cache, bool evicts_all);

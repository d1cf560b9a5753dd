/* A device's textures, keyed by what they are made from: a file that many materials use is decoded once, and
   a file that has changed on disk is decoded again. The least recently drawn go when the cache is full.

   A texture is first asked for, then decoded outside the context's lock by the thread that asked first, and
   uploaded when a frame draws it. */
#pragma once

#include "core/os.h"
#include "gpu/gpu.h"
#include "image/mips.h"
#include "material/texture.h"

enum { CUBE_FACES = 6 };

typedef struct texture_need {
    texture *const *layers; /* a cube has its faces, or one panorama */
    uint32_t layer_count;
    gpu_texture_kind kind;
    image_request request;
} texture_need;

typedef struct cached_texture cached_texture;

/* While one of these is held, nothing that is asked for is let go, so threads cannot undo each other's work.
 */
typedef struct texture_hold {
    uint64_t since;
    struct texture_hold *older;
} texture_hold;

typedef struct texture_cache {
    texture_hold *holds; /* the newest first */
    gpu *gpu;
    os_monitor *lock; /* the context's */
    map entries;
    uint64_t frame; /* counts calls of texture_cache_trim */
} texture_cache;

/* One thread's round of asking. Start the rest of it zeroed. */
typedef struct texture_round {
    const char *cache_folder;        /* may be NULL */
    ARRAY(cached_texture *) claimed; /* for this thread to decode */
    bool is_waiting;                 /* for what another thread has claimed */
} texture_round;

void texture_cache_init(texture_cache *cache, gpu *gpu, os_monitor *lock);
void texture_cache_free(texture_cache *cache);

void texture_cache_hold(texture_cache *cache, texture_hold *hold);
void texture_cache_unhold(texture_cache *cache, const texture_hold *hold);

hm_status texture_cache_ask(texture_cache *cache, const texture_need *need, texture_round *round,
                            cached_texture **out);

/* Ends a round, whose asking gave `status`. If anything was not ready, this releases the lock while it
   decodes or waits, and sets *again: all that was asked for is then stale, and must be asked for anew. */
hm_status texture_cache_settle(texture_cache *cache, texture_round *round, hm_status status,
                               uint32_t *decoded, bool *again);

hm_status texture_cache_upload(texture_cache *cache, cached_texture *entry, gpu_texture **out);

/* Ends a frame. What it drew stays, however large. */
void texture_cache_trim(texture_cache *cache);

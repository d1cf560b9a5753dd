#include "render/texture_cache.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The budgets for textures that the last frame did not use, in bytes. Persistent textures are likely to be
   drawn again. The budget for the others is small, since reusing their memory is faster than faulting in new
   pages. */
enum { PERSISTENT_BUDGET = 512 << 20, TRANSIENT_BUDGET = 16 << 20, MIN_COST = 16 << 10 };

enum { LARGEST_SIDE_ON_CPU = 16384 };

typedef enum entry_state { CLAIMED, IN_BACKGROUND, READY, FAILED } entry_state;

struct cached_texture {
    uint64_t key, source_key, last_frame;
    size_t cost;
    entry_state state;
    bool is_decoded;   /* used only by the thread that claimed the entry, and by its helper thread */
    texture_spec spec; /* it holds strong references until the entry is decoded */
    void *owner;       /* a weak reference to the source of a persistent entry, or NULL */
    gpu_texture *texture;
    channel_stats stats[4];
    /* Background loading uses these. */
    cached_texture *next_job;
    char *cache_folder;
    report *reloads;
    /* Kept until they are uploaded. The spec's array of sources follows them in memory. */
    mips layers[];
};

hm_status texture_cache_init(texture_cache *cache, const host *host, gpu *gpu, os_monitor *lock) {
    static const uint8_t TEXELS[][4] = {[FALLBACK_WHITE] = {255, 255, 255, 255},
                                        [FALLBACK_BLACK] = {0, 0, 0, 255},
                                        [FALLBACK_GREY] = {128, 128, 128, 255},
                                        [FALLBACK_NORMAL] = {128, 128, 255, 255}};
    *cache =
        (texture_cache){.host = host, .gpu = gpu, .lock = lock, .entries.host = host, .latest.host = host};
    cache->largest_side = gpu ? gpu->limits.texture_side : LARGEST_SIDE_ON_CPU;
    cache->material_textures = gpu ? gpu_material_textures(gpu) : GPU_MAX_SET_TEXTURES;
    for (size_t i = 0; i < COUNT_OF(TEXELS); i++) {
        const image texel = {(void *)TEXELS[i], 1, 1, 4, HM_SAMPLE_U8};
        if (!(cache->fallbacks[i] = texture_from_image(host, &texel, NULL)))
            return FAIL_MEMORY();
    }
    return HM_OK;
}

static void release_sources(cached_texture *entry) {
    for (uint32_t i = 0; entry->spec.layers && i < entry->spec.layer_count; i++)
        object_release(entry->spec.layers[i]);
    entry->spec.layers = NULL;
    for (size_t i = 0; i < OPACITY_SOURCES; i++) {
        object_release(entry->spec.opacity.textures[i]);
        entry->spec.opacity.textures[i] = NULL;
    }
}

static void set_owner(cached_texture *entry, void *owner) {
    if (entry->owner)
        object_release_weak(entry->owner);
    entry->owner = owner ? object_retain_weak(owner) : NULL;
}

static void free_pixels(const host *host, cached_texture *entry) {
    for (uint32_t i = 0; i < texture_pixels_count(&entry->spec); i++)
        mips_free(host, &entry->layers[i]);
}

static bool drop(void *value, void *user) {
    cached_texture *entry = value;
    texture_cache *cache = user;
    if (map_get(&cache->latest, entry->source_key) == entry)
        map_remove(&cache->latest, entry->source_key);
    release_sources(entry);
    set_owner(entry, NULL);
    free_pixels(cache->host, entry);
    if (entry->texture)
        cache->gpu->api->destroy(cache->gpu, entry->texture);
    host_free(cache->host, entry->cache_folder);
    host_free(cache->host, entry);
    return true;
}

static void evict(texture_cache *cache, cached_texture *entry) {
    map_remove(&cache->entries, entry->key);
    drop(entry, cache);
}

void texture_cache_stop(texture_cache *cache) {
    cache->is_closing = true;
    os_thread_finish(cache->host, &cache->loader, cache->lock);
}

void texture_cache_free(texture_cache *cache) {
    map_drop(&cache->entries, drop, cache);
    map_free(&cache->entries);
    map_free(&cache->latest);
    for (size_t i = 0; i < COUNT_OF(cache->fallbacks); i++)
        object_release(cache->fallbacks[i]);
}

void texture_cache_pin(texture_cache *cache, texture_pin *pin) {
    *pin = (texture_pin){cache->frame, cache->pins};
    cache->pins = pin;
}

void texture_cache_unpin(texture_cache *cache, const texture_pin *pin) {
    texture_pin **link = &cache->pins;
    while (*link != pin)
        link = &(*link)->older;
    *link = pin->older;
}

static cached_texture *add_entry(texture_cache *cache, const texture_spec *spec, uint64_t key,
                                 uint64_t source_key) {
    const host *host = cache->host;
    uint32_t count = texture_pixels_count(spec);
    cached_texture *entry = host_alloc(host, sizeof *entry + count * (sizeof(mips) + sizeof(texture *)));
    if (!entry || !map_put(&cache->entries, key, entry)) {
        host_free(host, entry);
        return NULL;
    }
    *entry =
        (cached_texture){.key = key, .source_key = source_key, .spec = *spec, .last_frame = cache->frame};
    texture **sources = (texture **)(entry->layers + count);
    for (uint32_t i = 0; i < spec->layer_count; i++)
        sources[i] = object_retain(spec->layers[i]);
    entry->spec.layers = sources;
    for (size_t i = 0; i < OPACITY_SOURCES; i++)
        if (spec->opacity.textures[i])
            object_retain(spec->opacity.textures[i]);
    return entry;
}

/* Decodes an entry, without the lock. A failed reload keeps the last good version, and so gets no magenta
   placeholder. */
static hm_status decode(const host *host, cached_texture *entry, const char *cache_folder,
                        opacity_memo *memo) {
    const texture *first = entry->spec.layers[0];
    hm_status status =
        first->native ? HM_OK : texture_pixels_decode(&entry->spec, cache_folder, memo, entry->layers);
    if (status != HM_OK && status != HM_ERROR_OUT_OF_MEMORY && first->uses_placeholder && !entry->reloads) {
        host_log(host, HM_SEVERITY_WARNING, "using a magenta placeholder: %s", status_message());
        status = texture_pixels_fill_magenta(&entry->spec, entry->layers);
    }
    if (status == HM_OK)
        status = texture_pixels_measure(host, entry->layers, entry->spec.request.srgb, entry->stats);
    entry->cost = texture_pixels_count(&entry->spec) * mips_level_size(entry->layers, 0) / 3 * 4;
    return status;
}

static void load_in_background(void *user) {
    texture_cache *cache = user;
    os_monitor_enter(cache->lock);
    while (!cache->is_closing) {
        cached_texture *entry = cache->first_job;
        if (!entry) {
            os_monitor_wait(cache->lock);
            continue;
        }
        cache->first_job = entry->next_job;
        os_monitor_leave(cache->lock);
        opacity_memo memo = {0};
        hm_status status = decode(cache->host, entry, entry->cache_folder, &memo);
        image_free(cache->host, &memo.plane);
        os_monitor_enter(cache->lock);
        if (status != HM_OK && entry->reloads && entry->spec.layers[0]->path)
            report_add(entry->reloads, DIAGNOSTIC_UNREADABLE_IMAGE,
                       (place){.file = entry->spec.layers[0]->path}, "%s", status_message());
        entry->state = status == HM_OK ? READY : FAILED;
        release_sources(entry);
        os_monitor_wake_all(cache->lock);
    }
    os_monitor_leave(cache->lock);
}

static hm_status start_job(texture_cache *cache, cached_texture *entry, const char *cache_folder) {
    if (cache_folder && !(entry->cache_folder = host_copy_string(cache->host, cache_folder)))
        return FAIL_MEMORY();
    if (!cache->loader)
        TRY(os_thread_start(cache->host, load_in_background, cache, &cache->loader));
    entry->state = IN_BACKGROUND;
    if (cache->first_job)
        cache->last_job->next_job = entry;
    else
        cache->first_job = entry;
    cache->last_job = entry;
    os_monitor_wake_all(cache->lock);
    return HM_OK;
}

/* Returns the cache key, which changes when a file changes. It also computes the source key, which does
   not. */
static uint64_t key_of(const texture_spec *spec, uint64_t *source_key) {
    const uint32_t use[] = {spec->kind,           spec->request.limit, spec->request.srgb,
                            spec->request.cutout, spec->request.deep,  spec->request.exact,
                            spec->keeps_pixels,   spec->is_coverage,   spec->block_formats};
    uint64_t key = *source_key = hash_bytes(0, use, sizeof use);
    for (uint32_t i = 0; i < spec->layer_count; i++) {
        key =
            hash_number(hash_number(key, texture_stamp(spec->layers[i])), spec->layers[i]->uses_placeholder);
        *source_key = hash_string(hash_number(*source_key, spec->layers[i]->hash), spec->layers[i]->path);
    }
    if (opacity_spec_first(&spec->opacity) == OPACITY_SOURCES)
        return key;
    for (size_t i = 0; i < OPACITY_SOURCES; i++) {
        const texture *source = spec->opacity.textures[i];
        *source_key = source ? hash_string(hash_number(*source_key, source->hash), source->path)
                             : hash_number(*source_key, i);
    }
    *source_key = hash_bytes(*source_key, &spec->opacity.rule, sizeof spec->opacity.rule);
    return hash_number(key, opacity_spec_stamp(&spec->opacity));
}

static hm_status begin_loading(texture_cache *cache, cached_texture *entry, texture_round *round,
                               bool in_background) {
    hm_status status = HM_OK;
    if (in_background)
        status = start_job(cache, entry, round->cache_folder);
    else if (!ARRAY_PUSH(cache->host, round->claimed, entry))
        status = FAIL_MEMORY();
    if (status != HM_OK)
        evict(cache, entry);
    return status;
}

hm_status texture_cache_request(texture_cache *cache, const texture_spec *spec, texture_round *round,
                                cached_texture **out) {
    uint64_t source_key, key = key_of(spec, &source_key);
    cached_texture *entry = map_get(&cache->entries, key), *last_good = map_get(&cache->latest, source_key);
    bool is_reload = last_good && round->reloads;
    bool may_defer = is_reload || (round->in_background && texture_is_encoded(spec->layers[0]));
    /* Retry on this thread, which can return the error. */
    if (entry && entry->state == FAILED && !is_reload) {
        evict(cache, entry);
        entry = NULL;
        may_defer = false;
    }
    if (!entry) {
        if (!(entry = add_entry(cache, spec, key, source_key)))
            return FAIL_MEMORY();
        entry->reloads = is_reload ? round->reloads : NULL;
        TRY(begin_loading(cache, entry, round, may_defer));
    }
    entry->last_frame = cache->frame;
    bool is_deferred = entry->state == FAILED || (entry->state == IN_BACKGROUND && may_defer);
    if (is_deferred && entry->state == IN_BACKGROUND)
        round->pending++;
    round->is_waiting |= entry->state != READY && !is_deferred;
    *out = is_deferred ? last_good : entry;
    if (*out) {
        (*out)->last_frame = cache->frame;
        set_owner(*out, spec->is_persistent ? spec->layers[0] : NULL);
    }
    if (entry->state != READY || entry == last_good)
        return HM_OK;
    if (last_good)
        set_owner(last_good, NULL);
    return map_put(&cache->latest, source_key, entry) ? HM_OK : FAIL_MEMORY();
}

typedef struct parallel_decoding {
    const host *host;
    const texture_round *round;
    _Atomic size_t next;
} parallel_decoding;

/* Decodes claimed entries in parallel with another thread. It skips the entries that share an opacity plane.
   It also leaves failed entries undecoded, since error messages are thread-local and the caller must get its
   own. */
static void decode_in_parallel(void *user) {
    parallel_decoding *shared = user;
    for (size_t i; (i = atomic_fetch_add(&shared->next, 1)) < shared->round->claimed.count;) {
        cached_texture *entry = shared->round->claimed.items[i];
        if (opacity_spec_first(&entry->spec.opacity) < OPACITY_SOURCES)
            continue;
        entry->is_decoded = decode(shared->host, entry, shared->round->cache_folder, NULL) == HM_OK;
        for (uint32_t layer = 0; !entry->is_decoded && layer < texture_pixels_count(&entry->spec); layer++)
            mips_free(shared->host, &entry->layers[layer]);
    }
}

/* Decodes a round's entries in order until one fails, and sets *done to the number that succeeded. */
static hm_status decode_claimed(const host *host, const texture_round *round, size_t *done) {
    size_t files = 0;
    for (size_t i = 0; i < round->claimed.count; i++)
        files += round->claimed.items[i]->spec.layers[0]->path != NULL;
    /* A host's callbacks may not expect two threads within one call. */
    if (files > 1 && !host->reallocate && !host->read_file)
        os_run_together(decode_in_parallel, decode_in_parallel, &(parallel_decoding){host, round, 0});
    opacity_memo memo = {0};
    hm_status status = HM_OK;
    for (; *done < round->claimed.count; ++*done) {
        cached_texture *entry = round->claimed.items[*done];
        if (!entry->is_decoded && (status = decode(host, entry, round->cache_folder, &memo)) != HM_OK)
            break;
    }
    image_free(host, &memo.plane);
    return status;
}

hm_status texture_cache_finish_round(texture_cache *cache, texture_round *round, hm_status status,
                                     uint32_t *decoded, bool *again) {
    const host *host = cache->host;
    size_t done = 0;
    if (status == HM_OK && round->claimed.count) {
        os_monitor_leave(cache->lock);
        status = decode_claimed(host, round, &done);
        os_monitor_enter(cache->lock);
    } else if (status == HM_OK && round->is_waiting) {
        os_monitor_wait(cache->lock);
    }
    for (size_t i = 0; i < round->claimed.count; i++) {
        cached_texture *entry = round->claimed.items[i];
        entry->state = READY;
        entry->last_frame = cache->frame;
        *decoded += i < done ? texture_pixels_count(&entry->spec) : 0;
        if (i >= done) /* any thread that is waiting for it will retry */
            evict(cache, entry);
        else if (!entry->spec.layers[0]->native)
            release_sources(entry);
    }
    if (round->claimed.count)
        os_monitor_wake_all(cache->lock);
    *again = round->is_waiting;
    host_free(host, round->claimed.items);
    return status;
}

const channel_stats *texture_cache_stats(const cached_texture *entry) {
    return entry->state == READY ? entry->stats : NULL;
}

const mips *texture_cache_pixels(const cached_texture *entry, bool *is_srgb) {
    *is_srgb = entry->spec.request.srgb;
    return entry->layers[0].count ? entry->layers : NULL;
}

uint64_t texture_cache_shape(const cached_texture *entry) {
    gpu_texture_desc desc =
        texture_pixels_describe(entry->layers, entry->spec.request.srgb, GPU_TEXTURE_2D, 1);
    return hash_bytes(0, &desc, sizeof desc);
}

hm_status texture_cache_upload(texture_cache *cache, cached_texture *entry, gpu_texture **out) {
    gpu *gpu = cache->gpu;
    const texture_spec *spec = &entry->spec;
    if (!entry->texture && spec->layers) { /* only a native texture still has its source here */
        TRY(gpu->api->texture_wrap(gpu, spec->kind, spec->layers[0]->native, &entry->texture));
        release_sources(entry);
    } else if (!entry->texture) {
        gpu_texture_desc desc = texture_pixels_describe(entry->layers, spec->request.srgb, spec->kind,
                                                        texture_pixels_count(spec));
        TRY(gpu->api->texture_create(gpu, &desc, &entry->texture));
        for (uint32_t layer = 0; layer < desc.layers; layer++)
            texture_pixels_write(gpu, entry->texture, layer, &entry->layers[layer]);
        if (!spec->keeps_pixels)
            free_pixels(gpu->host, entry);
    }
    *out = entry->texture;
    return HM_OK;
}

hm_status texture_cache_upload_array(texture_cache *cache, cached_texture *const *layers, uint32_t count,
                                     gpu_texture **out) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++)
        key = hash_number(key, layers[i]->key);
    cached_texture *array = map_get(&cache->entries, key);
    if (!array && !(array = add_entry(cache, &(texture_spec){0}, key, key)))
        return FAIL_MEMORY();
    array->state = READY;
    array->last_frame = cache->frame;
    array->cost = count * layers[0]->cost;
    if (!array->texture) {
        gpu_texture_desc desc = texture_pixels_describe(layers[0]->layers, layers[0]->spec.request.srgb,
                                                        GPU_TEXTURE_ARRAY, count);
        TRY(cache->gpu->api->texture_create(cache->gpu, &desc, &array->texture));
        for (uint32_t i = 0; i < count; i++)
            texture_pixels_write(cache->gpu, array->texture, i, layers[i]->layers);
    }
    *out = array->texture;
    return HM_OK;
}

static bool is_idle(const texture_cache *cache, const cached_texture *entry, bool is_persistent) {
    uint64_t in_use_since = cache->frame;
    for (const texture_pin *pin = cache->pins; pin; pin = pin->older)
        in_use_since = pin->since;
    return entry && entry->state >= READY && entry->last_frame < in_use_since &&
           is_persistent == (entry->owner && object_is_alive(entry->owner));
}

static int newest_first(const void *a, const void *b) {
    uint64_t x = (*(cached_texture *const *)a)->last_frame, y = (*(cached_texture *const *)b)->last_frame;
    return (x < y) - (x > y);
}

/* Evicts idle textures, either the persistent ones or the rest, until they fit the budget. It keeps the most
   recently drawn. */
static void trim(texture_cache *cache, bool is_persistent, size_t budget) {
    ARRAY(cached_texture *) idle = {0};
    for (size_t i = 0; i < cache->entries.capacity; i++)
        if (is_idle(cache, cache->entries.slots[i].value, is_persistent) &&
            !ARRAY_PUSH(cache->host, idle, cache->entries.slots[i].value))
            break; /* the next frame tries again */
    if (idle.count)
        qsort(idle.items, idle.count, sizeof(cached_texture *), newest_first);
    for (size_t i = 0, cost = 0; i < idle.count; i++)
        if ((cost += MAX(idle.items[i]->cost, MIN_COST)) > budget)
            evict(cache, idle.items[i]);
    host_free(cache->host, idle.items);
}

void texture_cache_trim(texture_cache *cache, bool evicts_all) {
    trim(cache, true, evicts_all ? 0 : PERSISTENT_BUDGET);
    trim(cache, false, evicts_all ? 0 : TRANSIENT_BUDGET);
    cache->frame++;
}

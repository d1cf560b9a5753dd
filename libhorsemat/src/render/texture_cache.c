#include "render/texture_cache.h"

#include "image/panorama.h"

/* The budget is for textures that the last frame did not use. Fresh memory is slow to fault in, so it is
 * small. */
enum { BUDGET = 16 << 20, LEAST_COST = 16 << 10, LARGEST_FACE = 1024 };

typedef struct cached_layer {
    texture *source; /* a strong reference, until it is decoded */
    mips mips;       /* until they are uploaded */
} cached_layer;

struct cached_texture {
    uint64_t key, last_frame;
    size_t cost;
    bool is_decoded, is_panorama;
    gpu_texture *texture;
    gpu_texture_kind kind;
    image_request request;
    uint32_t layer_count;
    cached_layer layers[];
};

void texture_cache_init(texture_cache *cache, gpu *gpu, os_monitor *lock) {
    *cache = (texture_cache){.gpu = gpu, .lock = lock, .entries = {.host = gpu->host}};
}

static bool drop(void *value, void *user) {
    cached_texture *entry = value;
    gpu *gpu = user;
    for (uint32_t i = 0; i < entry->layer_count; i++)
        mips_free(gpu->host, &entry->layers[i].mips);
    gpu->api->destroy(gpu, entry->texture);
    host_free(gpu->host, entry);
    return true;
}

static void evict(texture_cache *cache, cached_texture *entry) {
    map_remove(&cache->entries, entry->key);
    drop(entry, cache->gpu);
}

void texture_cache_free(texture_cache *cache) {
    map_drop(&cache->entries, drop, cache->gpu);
    map_free(&cache->entries);
}

void texture_cache_hold(texture_cache *cache, texture_hold *hold) {
    *hold = (texture_hold){cache->frame, cache->holds};
    cache->holds = hold;
}

void texture_cache_unhold(texture_cache *cache, const texture_hold *hold) {
    texture_hold **link = &cache->holds;
    while (*link != hold)
        link = &(*link)->older;
    *link = hold->older;
}

static uint64_t key_of(const texture_need *need) {
    const uint32_t use[] = {need->kind, need->request.limit, need->request.srgb, need->request.cutout};
    uint64_t key = hash_bytes(0, use, sizeof use);
    for (uint32_t i = 0; i < need->layer_count; i++)
        key = hash_number(hash_number(key, texture_stamp(need->layers[i])), need->layers[i]->stands_in);
    return key;
}

static cached_texture *claim(texture_cache *cache, const texture_need *need, uint64_t key,
                             texture_round *round) {
    const host *host = cache->gpu->host;
    uint32_t count = need->kind == GPU_TEXTURE_CUBE ? CUBE_FACES : need->layer_count;
    cached_texture *entry = host_alloc(host, sizeof *entry + count * sizeof(cached_layer));
    if (!entry || !ARRAY_RESERVE(host, round->claimed, round->claimed.count + 1) ||
        !map_put(&cache->entries, key, entry)) {
        host_free(host, entry);
        return NULL;
    }
    *entry = (cached_texture){.key = key, .kind = need->kind, .request = need->request, .layer_count = count};
    entry->is_panorama = count != need->layer_count;
    entry->request.widen = count > 1;
    for (uint32_t i = 0; i < need->layer_count; i++)
        entry->layers[i].source = object_retain(need->layers[i]);
    round->claimed.items[round->claimed.count++] = entry;
    return entry;
}

hm_status texture_cache_ask(texture_cache *cache, const texture_need *need, texture_round *round,
                            cached_texture **out) {
    uint64_t key = key_of(need);
    *out = map_get(&cache->entries, key);
    if (!*out && !(*out = claim(cache, need, key, round)))
        return FAIL_MEMORY();
    (*out)->last_frame = cache->frame;
    round->is_waiting |= !(*out)->is_decoded;
    return HM_OK;
}

static hm_status decode_layers(const host *host, const char *folder, cached_texture *entry) {
    const image *first = &entry->layers[0].mips.levels[0];
    for (uint32_t i = 0; i < entry->layer_count; i++) {
        cached_layer *layer = &entry->layers[i];
        image *image = &layer->mips.levels[0];
        TRY(texture_decode(layer->source, entry->request, folder, image));
        if (image->width != first->width || image->height != first->height || image->type != first->type ||
            (entry->kind == GPU_TEXTURE_CUBE && image->width != image->height))
            return FAIL(HM_ERROR_INVALID_DATA, "%s: the images of a list must have one size and depth%s",
                        layer->source->path ? layer->source->path : "pixels in memory",
                        entry->kind == GPU_TEXTURE_CUBE ? ", and a cube's must be square" : "");
        TRY(mips_complete(host, entry->request, &layer->mips));
        entry->cost += image_size(image) / 3 * 4;
    }
    return HM_OK;
}

/* For a cube that is given one equirectangular image. */
static hm_status decode_panorama(const host *host, const char *folder, cached_texture *entry) {
    image panorama;
    TRY(texture_decode(entry->layers[0].source,
                       (image_request){4 * LARGEST_FACE, entry->request.srgb, .widen = true}, folder,
                       &panorama));
    uint32_t side = 16;
    while (side < LARGEST_FACE && side < panorama.width / 3)
        side *= 2;
    hm_status status = panorama_make_linear(host, entry->request.srgb, &panorama);
    for (uint32_t face = 0; face < entry->layer_count && status == HM_OK; face++) {
        mips *mips = &entry->layers[face].mips;
        status = panorama_cube_face(host, &panorama, face, side, &mips->levels[0]);
        status = status == HM_OK ? mips_complete(host, entry->request, mips) : status;
        entry->cost += image_size(&mips->levels[0]) / 3 * 4;
    }
    image_free(host, &panorama);
    return status;
}

static hm_status decode(const host *host, const char *folder, cached_texture *entry) {
    hm_status status =
        entry->is_panorama ? decode_panorama(host, folder, entry) : decode_layers(host, folder, entry);
    if (status == HM_OK || status == HM_ERROR_OUT_OF_MEMORY || !entry->layers[0].source->stands_in)
        return status;
    host_log(host, HM_SEVERITY_WARNING, "magenta stands in for %s", status_message());
    const image magenta = {(uint8_t[]){255, 0, 255, 255}, 1, 1, 4, HM_SAMPLE_U8};
    for (uint32_t i = 0; i < entry->layer_count; i++) {
        mips_free(host, &entry->layers[i].mips);
        TRY(image_convert(host, &magenta, entry->request, &entry->layers[i].mips.levels[0]));
        entry->layers[i].mips.count = 1;
    }
    return HM_OK;
}

hm_status texture_cache_settle(texture_cache *cache, texture_round *round, hm_status status,
                               uint32_t *decoded, bool *again) {
    const host *host = cache->gpu->host;
    size_t done = 0;
    if (status == HM_OK && round->claimed.count) {
        os_monitor_leave(cache->lock);
        while (done < round->claimed.count &&
               (status = decode(host, round->cache_folder, round->claimed.items[done])) == HM_OK)
            done++;
        os_monitor_enter(cache->lock);
    } else if (status == HM_OK && round->is_waiting) {
        os_monitor_wait(cache->lock);
    }
    for (size_t i = 0; i < round->claimed.count; i++) {
        cached_texture *entry = round->claimed.items[i];
        for (uint32_t layer = 0; layer < entry->layer_count; layer++)
            object_release(entry->layers[layer].source);
        entry->is_decoded = true;
        entry->last_frame = cache->frame;
        if (i >= done) /* whoever waits for it will try for themselves */
            evict(cache, entry);
        else
            *decoded += entry->layer_count;
    }
    if (round->claimed.count)
        os_monitor_wake_all(cache->lock);
    *again = round->is_waiting;
    host_free(host, round->claimed.items);
    return status;
}

static gpu_format format_of(const image *image, bool srgb) {
    if (image->type == HM_SAMPLE_F32)
        return GPU_RGBA32F;
    if (image->type == HM_SAMPLE_U16)
        return image->channels == 1 ? GPU_R16 : GPU_RGBA16;
    if (srgb)
        return GPU_SRGBA8;
    return image->channels == 1 ? GPU_R8 : GPU_RGBA8;
}

hm_status texture_cache_upload(texture_cache *cache, cached_texture *entry, gpu_texture **out) {
    gpu *gpu = cache->gpu;
    if (!entry->texture) {
        const mips *first = &entry->layers[0].mips;
        gpu_texture_desc desc = {.kind = entry->kind,
                                 .format = format_of(&first->levels[0], entry->request.srgb),
                                 .width = first->levels[0].width,
                                 .height = first->levels[0].height,
                                 .layers = entry->layer_count,
                                 .levels = first->count};
        TRY(gpu->api->texture_create(gpu, &desc, &entry->texture));
        for (uint32_t layer = 0; layer < desc.layers; layer++) {
            mips *mips = &entry->layers[layer].mips;
            for (uint32_t level = 0; level < desc.levels; level++)
                gpu->api->texture_write(gpu, entry->texture, layer, level, mips->levels[level].pixels);
            mips_free(gpu->host, mips);
        }
    }
    *out = entry->texture;
    return HM_OK;
}

/* The least recently drawn of what no frame is using, if that is over budget. */
static cached_texture *find_victim(const texture_cache *cache) {
    cached_texture *oldest = NULL;
    size_t idle_cost = 0;
    uint64_t in_use_since = cache->frame;
    for (const texture_hold *hold = cache->holds; hold; hold = hold->older)
        in_use_since = hold->since;
    for (size_t i = 0; i < cache->entries.capacity; i++) {
        cached_texture *entry = cache->entries.slots[i].value;
        if (!entry || !entry->is_decoded || entry->last_frame >= in_use_since)
            continue;
        idle_cost += MAX(entry->cost, LEAST_COST);
        if (!oldest || entry->last_frame < oldest->last_frame)
            oldest = entry;
    }
    return idle_cost > BUDGET ? oldest : NULL;
}

void texture_cache_trim(texture_cache *cache) {
    for (cached_texture *victim; (victim = find_victim(cache));)
        evict(cache, victim);
    cache->frame++;
}

#include "render/resource_cache.h"

#include "material/pack.h"

typedef struct cached_resource {
    void *owner; /* a weak reference */
    gpu_buffer *vertices, *indices, *occlusion;
    gpu_texture *texture;
    /* Only an instance uses these. */
    uint64_t packed_revision, uploaded_revision;
    ARRAY(char) packed;
    uniform_range range;
} cached_resource;

void resource_cache_init(resource_cache *cache, gpu *gpu) {
    *cache = (struct resource_cache){.gpu = gpu, .by_owner.host = gpu->host};
}

static bool drop(void *value, void *user) {
    cached_resource *entry = value;
    resource_cache *cache = user;
    gpu *gpu = cache->gpu;
    void *resources[] = {entry->vertices, entry->indices, entry->occlusion, entry->texture};
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        gpu->api->destroy(gpu, resources[i]);
    uniform_pool_release(&cache->blocks, &entry->range);
    host_free(gpu->host, entry->packed.items);
    object_release_weak(entry->owner);
    host_free(gpu->host, entry);
    return true;
}

static bool drop_if_orphaned(void *value, void *user) {
    return !object_is_alive(((cached_resource *)value)->owner) && drop(value, user);
}

void resource_cache_free(resource_cache *cache) {
    map_drop(&cache->by_owner, drop, cache);
    uniform_pool_free(cache->gpu, &cache->blocks);
    map_free(&cache->by_owner);
}

void resource_cache_sweep(resource_cache *cache) {
    map_drop(&cache->by_owner, drop_if_orphaned, cache);
}

static hm_status find_or_add(resource_cache *cache, void *owner, cached_resource **out) {
    if ((*out = map_get(&cache->by_owner, (uintptr_t)owner)))
        return HM_OK;
    *out = host_alloc(cache->gpu->host, sizeof **out);
    if (!*out || !map_put(&cache->by_owner, (uintptr_t)owner, *out)) {
        host_free(cache->gpu->host, *out);
        return FAIL_MEMORY();
    }
    (*out)->owner = object_retain_weak(owner);
    return HM_OK;
}

hm_status resource_cache_mesh(resource_cache *cache, mesh *mesh, gpu_draw *out) {
    gpu *gpu = cache->gpu;
    cached_resource *entry;
    TRY(find_or_add(cache, mesh, &entry));
    if (!entry->vertices)
        TRY(gpu->api->buffer_create(gpu, GPU_VERTICES, mesh->vertices.count * sizeof(vertex),
                                    mesh->vertices.items, &entry->vertices));
    if (!entry->indices)
        TRY(gpu->api->buffer_create(gpu, GPU_INDICES, mesh->indices.count * sizeof(uint32_t),
                                    mesh->indices.items, &entry->indices));
    if (mesh->occlusion.count && !entry->occlusion)
        TRY(gpu->api->buffer_create(gpu, GPU_VERTICES, mesh->vertices.count * sizeof(vertex_occlusion),
                                    mesh->occlusion.items, &entry->occlusion));
    *out = (gpu_draw){entry->vertices, entry->indices, .count = (uint32_t)mesh->indices.count,
                      .occlusion = entry->occlusion};
    return HM_OK;
}

hm_status upload_float_texture(gpu *gpu, const image *image, gpu_texture **out) {
    gpu_texture_desc desc = {.format = GPU_RGBA32F, .width = image->width, .height = image->height};
    TRY(gpu->api->texture_create(gpu, &desc, out));
    gpu->api->texture_write(gpu, *out, 0, 0, image->pixels);
    return HM_OK;
}

hm_status resource_cache_environment(resource_cache *cache, environment *environment, gpu_texture **out) {
    cached_resource *entry;
    TRY(find_or_add(cache, environment, &entry));
    if (!entry->texture)
        TRY(upload_float_texture(cache->gpu, &environment->atlas, &entry->texture));
    *out = entry->texture;
    return HM_OK;
}

hm_status resource_cache_texture_of(resource_cache *cache, void *owner, gpu_texture ***out) {
    cached_resource *entry;
    TRY(find_or_add(cache, owner, &entry));
    *out = &entry->texture;
    return HM_OK;
}

static hm_status find_packed(resource_cache *cache, instance *instance, cached_resource **out) {
    TRY(find_or_add(cache, instance, out));
    cached_resource *entry = *out;
    if (entry->packed_revision == instance->revision)
        return HM_OK;
    if (!ARRAY_RESERVE(cache->gpu->host, entry->packed, (size_t)instance_shader(instance)->block_size + 1))
        return FAIL_MEMORY();
    pack_instance(instance, entry->packed.items);
    entry->packed_revision = instance->revision;
    return HM_OK;
}

hm_status resource_cache_packed_block(resource_cache *cache, instance *instance, const void **out) {
    cached_resource *entry;
    TRY(find_packed(cache, instance, &entry));
    *out = entry->packed.items;
    return HM_OK;
}

hm_status resource_cache_bind_block(resource_cache *cache, instance *instance, hm_render_stats *stats,
                                    gpu_bind_set *set) {
    cached_resource *entry;
    TRY(find_packed(cache, instance, &entry));
    uniform_range *range = &entry->range;
    size_t size = instance_shader(instance)->block_size;
    if (size == 0)
        return HM_OK;
    if (range->size != gpu_aligned(cache->gpu, size)) {
        uniform_pool_release(&cache->blocks, range);
        TRY(uniform_pool_allocate(cache->gpu, &cache->blocks, size, range));
    }
    uniform_buffer *page = &cache->blocks.pages.items[range->page];
    if (entry->uploaded_revision != instance->revision)
        stats->material_bytes_uploaded +=
            uniform_buffer_write(cache->gpu, page, range->offset, size, entry->packed.items);
    entry->uploaded_revision = instance->revision;
    set->block = page->buffer;
    set->block_offset = range->offset;
    set->block_size = size;
    return HM_OK;
}

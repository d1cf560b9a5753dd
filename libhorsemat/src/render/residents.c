#include "render/residents.h"

#include "material/pack.h"

typedef struct resident {
    void *owner; /* a weak reference */
    gpu_buffer *vertices, *indices;
    gpu_texture *texture;
    /* Of an instance. */
    uint64_t packed_revision, uploaded_revision;
    ARRAY(char) packed;
    block_range range;
} resident;

void residents_init(residents *residents, gpu *gpu) {
    *residents = (struct residents){.gpu = gpu, .by_owner.host = gpu->host};
}

static bool drop(void *value, void *user) {
    resident *resident = value;
    residents *residents = user;
    gpu *gpu = residents->gpu;
    void *resources[] = {resident->vertices, resident->indices, resident->texture};
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        gpu->api->destroy(gpu, resources[i]);
    block_pool_give_back(&residents->blocks, &resident->range);
    host_free(gpu->host, resident->packed.items);
    object_unwatch(resident->owner);
    host_free(gpu->host, resident);
    return true;
}

static bool drop_if_orphaned(void *value, void *user) {
    return !object_is_alive(((resident *)value)->owner) && drop(value, user);
}

void residents_free(residents *residents) {
    map_drop(&residents->by_owner, drop, residents);
    block_pool_free(residents->gpu, &residents->blocks);
    map_free(&residents->by_owner);
}

void residents_sweep(residents *residents) {
    map_drop(&residents->by_owner, drop_if_orphaned, residents);
}

static hm_status find_or_add(residents *residents, void *owner, resident **out) {
    if ((*out = map_get(&residents->by_owner, (uintptr_t)owner)))
        return HM_OK;
    *out = host_alloc(residents->gpu->host, sizeof **out);
    if (!*out || !map_put(&residents->by_owner, (uintptr_t)owner, *out)) {
        host_free(residents->gpu->host, *out);
        return FAIL_MEMORY();
    }
    (*out)->owner = object_watch(owner);
    return HM_OK;
}

hm_status residents_mesh(residents *residents, mesh *mesh, gpu_draw *out) {
    gpu *gpu = residents->gpu;
    resident *resident;
    TRY(find_or_add(residents, mesh, &resident));
    if (!resident->vertices)
        TRY(gpu->api->buffer_create(gpu, GPU_VERTICES, mesh->vertices.count * sizeof(vertex),
                                    mesh->vertices.items, &resident->vertices));
    if (!resident->indices)
        TRY(gpu->api->buffer_create(gpu, GPU_INDICES, mesh->indices.count * sizeof(uint32_t),
                                    mesh->indices.items, &resident->indices));
    *out = (gpu_draw){resident->vertices, resident->indices, .count = (uint32_t)mesh->indices.count};
    return HM_OK;
}

hm_status residents_upload_floats(gpu *gpu, const image *image, gpu_texture **out) {
    gpu_texture_desc desc = {.format = GPU_RGBA32F, .width = image->width, .height = image->height};
    TRY(gpu->api->texture_create(gpu, &desc, out));
    gpu->api->texture_write(gpu, *out, 0, 0, image->pixels);
    return HM_OK;
}

hm_status residents_environment(residents *residents, environment *environment, gpu_texture **out) {
    resident *resident;
    TRY(find_or_add(residents, environment, &resident));
    if (!resident->texture)
        TRY(residents_upload_floats(residents->gpu, &environment->atlas, &resident->texture));
    *out = resident->texture;
    return HM_OK;
}

static hm_status find_packed(residents *residents, instance *instance, resident **out) {
    TRY(find_or_add(residents, instance, out));
    resident *resident = *out;
    if (resident->packed_revision == instance->revision)
        return HM_OK;
    if (!ARRAY_RESERVE(residents->gpu->host, resident->packed,
                       (size_t)instance_shader(instance)->block_size + 1))
        return FAIL_MEMORY();
    pack_instance(instance, resident->packed.items);
    resident->packed_revision = instance->revision;
    return HM_OK;
}

hm_status residents_packed(residents *residents, instance *instance, const void **out) {
    resident *resident;
    TRY(find_packed(residents, instance, &resident));
    *out = resident->packed.items;
    return HM_OK;
}

hm_status residents_block(residents *residents, instance *instance, hm_render_stats *stats,
                          gpu_bind_set *set) {
    resident *resident;
    TRY(find_packed(residents, instance, &resident));
    block_range *range = &resident->range;
    size_t size = instance_shader(instance)->block_size;
    if (size == 0)
        return HM_OK;
    if (range->size != gpu_aligned(residents->gpu, size)) {
        block_pool_give_back(&residents->blocks, range);
        TRY(block_pool_take(residents->gpu, &residents->blocks, size, range));
    }
    mirror *page = &residents->blocks.pages.items[range->page];
    if (resident->uploaded_revision != instance->revision)
        stats->material_bytes_uploaded +=
            mirror_write(residents->gpu, page, range->offset, size, resident->packed.items);
    resident->uploaded_revision = instance->revision;
    set->block = page->buffer;
    set->block_offset = range->offset;
    set->block_size = size;
    return HM_OK;
}

#include "render/residents.h"

#include "material/pack.h"

typedef struct resident {
    void *owner; /* a weak reference */
    gpu_buffer *vertices, *indices, *block;
    gpu_texture *texture;
    /* Of an instance, as it was last uploaded. */
    uint64_t revision, hash;
    size_t block_size;
} resident;

void residents_init(residents *residents, gpu *gpu) {
    *residents = (struct residents){gpu, {.host = gpu->host}};
}

static bool drop(void *value, void *user) {
    resident *resident = value;
    gpu *gpu = user;
    void *resources[] = {resident->vertices, resident->indices, resident->block, resident->texture};
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        gpu->api->destroy(gpu, resources[i]);
    object_unwatch(resident->owner);
    host_free(gpu->host, resident);
    return true;
}

static bool drop_if_orphaned(void *value, void *user) {
    return !object_is_alive(((resident *)value)->owner) && drop(value, user);
}

void residents_free(residents *residents) {
    map_drop(&residents->by_owner, drop, residents->gpu);
    map_free(&residents->by_owner);
}

void residents_sweep(residents *residents) {
    map_drop(&residents->by_owner, drop_if_orphaned, residents->gpu);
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
    *out = (gpu_draw){resident->vertices, resident->indices, (uint32_t)mesh->indices.count};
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

static hm_status update_block(gpu *gpu, resident *resident, const instance *instance,
                              hm_render_stats *stats) {
    size_t size = instance_shader(instance)->block_size;
    if (resident->block_size != size) {
        gpu->api->destroy(gpu, resident->block);
        *resident = (struct resident){.owner = resident->owner};
        if (size)
            TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, size, NULL, &resident->block));
        resident->block_size = size;
    }
    char bytes[SHADER_MAX_BLOCK_SIZE];
    pack_instance(instance, bytes);
    uint64_t hash = hash_bytes(0, bytes, size);
    if (size && hash != resident->hash) {
        gpu->api->buffer_write(gpu, resident->block, 0, size, bytes);
        stats->material_bytes_uploaded += size;
    }
    resident->hash = hash;
    resident->revision = instance->revision;
    return HM_OK;
}

hm_status residents_block(residents *residents, instance *instance, hm_render_stats *stats,
                          gpu_buffer **out) {
    resident *resident;
    TRY(find_or_add(residents, instance, &resident));
    if (resident->revision != instance->revision)
        TRY(update_block(residents->gpu, resident, instance, stats));
    *out = resident->block;
    return HM_OK;
}

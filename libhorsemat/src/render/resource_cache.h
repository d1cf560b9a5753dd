/* Holds a device's copies of meshes, environments and instances' uniform blocks. Each copy is created when it
   is first drawn, and freed in the first frame after its owner is destroyed. */
#pragma once

#include "render/frame.h"
#include "render/uniform_buffer.h"

typedef struct resource_cache {
    gpu *gpu;
    map by_owner;
    uniform_pool blocks;
} resource_cache;

void resource_cache_init(resource_cache *cache, gpu *gpu);
void resource_cache_free(resource_cache *cache);

/* Frees the copies whose owners have been destroyed. */
void resource_cache_sweep(resource_cache *cache);

hm_status resource_cache_mesh(resource_cache *cache, mesh *mesh, gpu_draw *out);
hm_status resource_cache_environment(resource_cache *cache, environment *environment, gpu_texture **out);

/* Finds the slot that holds an object's texture. The slot is NULL until the caller fills it. */
hm_status resource_cache_texture_of(resource_cache *cache, void *owner, gpu_texture ***out);

/* Finds the instance's std140 bytes, which are packed again only after a change. */
hm_status resource_cache_packed_block(resource_cache *cache, instance *instance, const void **out);

/* Points a bind set at the instance's uniform block, if its shader has one. It uploads only the bytes that
   have changed. */
hm_status resource_cache_bind_block(resource_cache *cache, instance *instance, hm_render_stats *stats,
                                    gpu_bind_set *set);

/* Creates a texture of RGBA floats with no mips. */
hm_status upload_float_texture(gpu *gpu, const image *image, gpu_texture **out);

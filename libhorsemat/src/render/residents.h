/* A device's copies of meshes, environments and instances' uniform blocks. Each is made when first drawn, and
   freed at the first frame after its owner dies. */
#pragma once

#include "render/frame.h"
#include "render/mirror.h"

typedef struct residents {
    gpu *gpu;
    map by_owner;
    block_pool blocks;
} residents;

void residents_init(residents *residents, gpu *gpu);
void residents_free(residents *residents);
void residents_sweep(residents *residents);

hm_status residents_mesh(residents *residents, mesh *mesh, gpu_draw *out);
hm_status residents_environment(residents *residents, environment *environment, gpu_texture **out);

/* The instance's std140 bytes, which are packed again only after a change. */
hm_status residents_packed(residents *residents, instance *instance, const void **out);

/* Sets the set's block, if the shader has one. It uploads only the bytes that have changed. */
hm_status residents_block(residents *residents, instance *instance, hm_render_stats *stats,
                          gpu_bind_set *set);

/* A texture of RGBA floats with no mips. */
hm_status residents_upload_floats(gpu *gpu, const image *image, gpu_texture **out);

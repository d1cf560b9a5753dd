/* A device's copies of meshes, environments and instances' uniform blocks. Each is made when first drawn, and
   freed at the first frame after its owner dies. */
#pragma once

#include "gpu/gpu.h"
#include "render/frame.h"

typedef struct residents {
    gpu *gpu;
    map by_owner;
} residents;

void residents_init(residents *residents, gpu *gpu);
void residents_free(residents *residents);
void residents_sweep(residents *residents);

hm_status residents_mesh(residents *residents, mesh *mesh, gpu_draw *out);
hm_status residents_environment(residents *residents, environment *environment, gpu_texture **out);

/* Uploads the block only if its bytes have changed. NULL for a shader that has no block. */
hm_status residents_block(residents *residents, instance *instance, hm_render_stats *stats, gpu_buffer **out);

/* A texture of RGBA floats with no mips. */
hm_status residents_upload_floats(gpu *gpu, const image *image, gpu_texture **out);

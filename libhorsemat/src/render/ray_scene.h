/* Packs a frame's opaque objects into the texture through which Library/Rays.glsl traces rays.

   The texels are RGBA floats, indexed row by row. The BRDF table is in the first corner, with a header beside
   it. After those rows come the BVH nodes, the triangles in world space, and the mean parameters of each
   material. */
#pragma once

#include "render/brdf_table.h"
#include "render/queue.h"

/* Caches the texture for as long as the frames have the same objects. Start it zeroed. */
typedef struct ray_scene {
    gpu_texture *texture;
    uint64_t key;
} ray_scene;

/* Builds the texture for a queue that has rays, unless the cached one is up to date. */
hm_status ray_scene_update(ray_scene *rays, gpu *gpu, const queue *queue, const frame *frame,
                           float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]);
void ray_scene_free(ray_scene *rays, gpu *gpu);

/* Packs a frame's solid objects into the texture in which Library/Rays.glsl follows rays.

   Its texels are RGBA floats, counted along the rows. The BRDF table is in the first corner, with a header
   beside it. Under those are the nodes of a hierarchy, its triangles in the world, and the mean of each
   material. */
#pragma once

#include "render/brdf_table.h"
#include "render/queue.h"

/* Keeps the last texture, for as long as the frames have the same objects. Start it zeroed. */
typedef struct ray_scene {
    gpu_texture *texture;
    uint64_t key;
} ray_scene;

/* Makes the texture of a queue that has rays. */
hm_status ray_scene_update(ray_scene *rays, gpu *gpu, const queue *queue, const frame *frame,
                           float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]);
void ray_scene_free(ray_scene *rays, gpu *gpu);

/* Chooses the textures of a queued material, and requests them from the cache. On a GPU, maps that sample the
   same image in the same way share a texture, and so a texture unit. */
#pragma once

#include "render/queue.h"

/* Holds one round of requests for a frame's textures. */
typedef struct texture_gatherer {
    queue *queue;
    const frame *frame;
    texture_cache *cache;
    texture_round round;
    /* The current material's texture uses. Start it zeroed, and free its items afterwards. */
    ARRAY(struct texture_use) uses;
} texture_gatherer;

/* Appends a material's textures to the queue, in the order of its samplers. It records the shared textures
   and the coverage textures in the material's variant. */
hm_status queue_textures_add(texture_gatherer *gatherer, queued_material *material);

/* Computes the mean value of a parameter, including its texture if it has one. `count` is 1 for a number and
   3 for a colour. It leaves `out` unchanged if the shader has no such parameter. */
void queue_textures_mean(const queue *queue, const queued_material *material, const char *name, size_t count,
                         float *out);

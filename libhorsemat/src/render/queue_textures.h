/* Chooses the textures of a queued material, and requests them from the cache. On a device, maps that read
   one image in one way share a texture, and so a texture unit. */
#pragma once

#include "render/queue.h"

/* Holds one round of requests for a frame's textures. */
typedef struct texture_gatherer {
    queue *queue;
    const frame *frame;
    texture_cache *cache;
    texture_round round;
    ARRAY(struct texture_use) uses; /* of the current material; start it zeroed, and free its items */
} texture_gatherer;

/* Appends a material's textures to the queue's, in the order of its samplers. It adds the sharing and the
   coverage textures that it chooses to the material's variant. */
hm_status queue_textures_add(texture_gatherer *gatherer, queued_material *material);

/* Gives the mean of a number or, if `count` is 3, of a colour, which may be a map. It leaves `out` alone if
   the shader has no such parameter. */
void queue_textures_mean(const queue *queue, const queued_material *material, const char *name, size_t count,
                         float *out);

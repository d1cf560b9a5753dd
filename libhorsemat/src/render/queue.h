/* A frame's scene as a list of draws in the order they go to the device. */
#pragma once

#include "render/frame.h"
#include "render/texture_cache.h"

typedef struct queued_texture {
    cached_texture *cached;
    gpu_sampler_desc sampler;
    /* Filled in by the renderer. */
    gpu_texture *texture;
    gpu_sampler *gpu_sampler;
} queued_texture;

/* What the draws of one instance share. */
typedef struct queued_material {
    instance *instance;
    variant variant;
    states states;
    bool is_glass;
    size_t first_texture, texture_count;
    /* Filled in by the renderer. */
    gpu_buffer *block;
} queued_material;

typedef struct queued_draw {
    uint64_t key;
    scene_item *item;
    queued_material *material;
    cull_mode cull_mode;
    /* Filled in by the renderer. */
    bool is_mirrored;
    gpu_pipeline *pipeline; /* of the pass under way */
    gpu_draw geometry;
} queued_draw;

typedef struct queue {
    const host *host;
    ARRAY(queued_texture) textures;
    ARRAY(queued_material) materials;
    ARRAY(queued_draw) draws;
} queue;

/* What a texture property shows when it is given nothing, by plain_texture. */
typedef struct plain_textures {
    texture *items[PLAIN_NORMAL + 1];
} plain_textures;

/* Fills a zeroed queue, and sees that all its textures are decoded. It may release the context's lock on the
   way; the queue holds for as long as the lock then stays held. Call queue_free even if it fails. */
hm_status queue_build(queue *queue, frame *frame, texture_cache *cache, const plain_textures *plain);
void queue_free(queue *queue);

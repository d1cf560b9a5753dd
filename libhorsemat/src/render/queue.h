/* Defines the render queue, which lists a frame's draws in the order in which they are submitted. It is built
   in three steps: gathering the materials and their textures (queue.c, queue_textures.c), grouping the
   materials that can be batched (queue_groups.c), and sorting (queue_sort.c). */
#pragma once

#include "render/frame.h"
#include "render/texture_cache.h"

typedef struct queued_texture {
    cached_texture *cached;
    gpu_sampler_desc sampler;
} queued_texture;

/* Holds what the draws of one instance share. */
typedef struct queued_material {
    instance *instance;
    variant variant;
    states states;
    bool is_transmissive, is_packable; /* is_packable: its textures may be packed into arrays */
    /* The next material is this cut-out's fringe, which blends the partly covered pixels. */
    bool has_fringe;
    bool is_occluded;                    /* it uses its mesh's baked occlusion, if the mesh has any */
    bool is_visible_to_rays, casts_rays; /* whether rays can hit it, and whether its shader traces rays */
    size_t first_texture, texture_count;
    uint32_t item_count;
    uint32_t group, slot; /* `slot` is its index among the group's materials */
    uint32_t next;        /* the group's next material, if it has one */
} queued_material;

/* Holds one material or, for a batch, several that have the same variant, states and bindings. */
typedef struct queued_group {
    uint32_t first, last, count, capacity; /* material indices, and numbers of materials */
    uint32_t item_count, pipeline;         /* groups with the same pipeline have the same `pipeline` number */
    uint32_t features;                     /* the features that batching adds to the variant */
    size_t row_size;
    /* The renderer fills this in. */
    gpu_bind_set bindings;
} queued_group;

typedef struct queued_draw {
    uint64_t key;
    uint32_t item, material;
} queued_draw;

/* Holds consecutive draws that are submitted in one draw call. */
typedef struct queued_run {
    uint32_t first, count;
    const scene_item *item;
    const queued_material *material;
    hm_cull_mode cull_mode;
    bool is_culled; /* it is out of view, and is drawn only into shadow maps */
    /* The renderer fills these in. */
    gpu_pipeline *pipeline; /* the pipeline for the current pass */
    gpu_draw geometry;
    size_t object_offset;
} queued_run;

/* Holds one frame's draws. Start it zeroed, except for its host. */
typedef struct queue {
    const host *host;
    ARRAY(queued_texture) textures;
    ARRAY(queued_material) materials;
    ARRAY(queued_group) groups;
    ARRAY(queued_draw) draws;
    ARRAY(queued_run) runs;
    /* Whether rays are traced, and whether they can hit every opaque object. */
    bool has_rays, rays_cover_all_opaque;
    /* The baked occlusion accounts for everything that rays can hit. */
    bool is_fully_baked;
} queue;

/* Lists the scene's materials, with a draw for each item and each fringe, and makes sure that each texture is
   decoded or has a placeholder. It may release the context's lock while it works. The queue is then valid for
   as long as the lock is held. */
hm_status queue_gather(queue *queue, frame *frame, texture_cache *cache);

/* Decides which materials use baked occlusion and which trace rays, and bakes the meshes that need it. See
   queue_occlusion.c. */
hm_status queue_find_occlusion(queue *queue, const frame *frame, bool is_software);

hm_status queue_group(queue *queue, hm_batching batching);

/* Culls and sorts the draws, and merges them into runs. */
hm_status queue_order(queue *queue, frame *frame, mat4 clip_from_world, bool has_shadows);

void queue_free(queue *queue);

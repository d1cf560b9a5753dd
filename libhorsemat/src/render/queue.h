/* Defines the render queue: a frame's scene as a list of draws in the order they go to the device. It is
   built in three steps: the materials with their textures (queue.c, queue_textures.c), the groups of those
   that can be drawn together (queue_groups.c), and the order (queue_sort.c). */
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
    bool is_transmissive, is_packable; /* is_packable: its textures may join arrays */
    bool has_fringe;  /* the next material blends the pixels that this cut-out only partly covers */
    bool is_occluded; /* by its mesh's baked occlusion, if there is any */
    bool is_traced, follows_rays; /* whether rays can meet it, and whether its shader follows any */
    size_t first_texture, texture_count;
    uint32_t item_count;
    uint32_t group, slot; /* its place among the group's materials */
    uint32_t next;        /* the group's next material, if it has one */
} queued_material;

/* Holds one material or, for a batch, several that have the same variant, states and bindings. */
typedef struct queued_group {
    uint32_t first, last, count, capacity; /* of materials */
    uint32_t item_count, pipeline;         /* `pipeline` is equal for groups that use the same one */
    uint32_t features;                     /* that batching adds to the variant */
    size_t row_size;
    /* The renderer fills this in. */
    gpu_bind_set bindings;
} queued_group;

typedef struct queued_draw {
    uint64_t key;
    uint32_t item, material;
} queued_draw;

/* Holds draws that follow each other and take one call. */
typedef struct queued_run {
    uint32_t first, count;
    const scene_item *item;
    const queued_material *material;
    hm_cull_mode cull_mode;
    bool is_culled; /* so it only casts a shadow */
    /* The renderer fills these in. */
    gpu_pipeline *pipeline; /* of the current pass */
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
    bool has_rays, rays_meet_all; /* the second is false if something opaque cannot be traced */
    bool is_fully_baked;          /* rays can meet nothing that the baked occlusion does not know of */
} queue;

/* Lists the scene's materials, with a draw for each item and each fringe, and makes sure that each texture is
   decoded or has a placeholder. It may release the context's lock on the way. The queue is then valid for as
   long as the lock stays held. */
hm_status queue_gather(queue *queue, frame *frame, texture_cache *cache);

/* Decides how each material is shaded by the scene (queue_occlusion.c), and bakes the meshes that this needs.
 */
hm_status queue_find_occlusion(queue *queue, const frame *frame, bool is_software);

hm_status queue_group(queue *queue, hm_batching batching);

/* Culls and sorts the draws, and finds the runs. */
hm_status queue_order(queue *queue, frame *frame, mat4 clip_from_world, bool has_shadows);

void queue_free(queue *queue);

/* Defines a scene: a list of meshes, each with a material instance and a transform. */
#pragma once

#include "material/instance.h"
#include "mesh/mesh.h"
#include "shader/interface.h"

typedef struct scene_item {
    mesh *mesh; /* this and the instance are strong references */
    instance *instance;
    vec3 center, half; /* the centre and half size of its bounds in world space */
    bool is_mirrored;
    /* The item is the sky. It has no position, and is left out of the opaque pass that glass shows. */
    bool is_backdrop;
    object_block object;
} scene_item;

typedef struct scene {
    object base;
    ARRAY(scene_item) items;
    vec3 bounds[2];        /* valid only if there are items, and after scene_update_bounds */
    bool are_bounds_stale; /* an item has moved since the bounds were computed */
} scene;

/* Creates an empty scene. Returns NULL when memory runs out. */
scene *scene_create(const host *host);

/* Creates a scene with the same items. Returns NULL when memory runs out. */
scene *scene_copy(const scene *scene);
hm_status scene_add_backdrop(scene *scene, mesh *mesh, instance *instance);

/* These set an item's transform, which is 16 numbers, or NULL for the identity. An item's mesh may be NULL
   only in scene_place. */
hm_status scene_place(scene_item *item, const float *transform);
hm_status scene_add(scene *scene, mesh *mesh, instance *instance, const float *transform);
hm_status scene_move(scene *scene, size_t index, const float *transform);
void scene_clear(scene *scene);
void scene_update_bounds(scene *scene);

/* Adds the items of `from` to `into`, merged as hm_scene_merge describes. */
hm_status scene_merge(const scene *from, scene *into);

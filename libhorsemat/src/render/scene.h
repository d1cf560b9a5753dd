/* Holds meshes placed in the world with their instances. */
#pragma once

#include "material/instance.h"
#include "mesh/mesh.h"
#include "shader/interface.h"

typedef struct scene_item {
    mesh *mesh; /* strong references */
    instance *instance;
    vec3 center, half; /* of its bounds in the world */
    bool is_mirrored;
    bool is_backdrop; /* the sky, which has no position, and is left out of the pass that glass shows */
    object_block object;
} scene_item;

typedef struct scene {
    object base;
    ARRAY(scene_item) items;
    vec3 bounds[2];        /* only while there are items, and after scene_update_bounds */
    bool are_bounds_stale; /* since an item moved */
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

/* Adds the items of `from` to `into`, joined as hm_scene_merge describes. */
hm_status scene_merge(const scene *from, scene *into);

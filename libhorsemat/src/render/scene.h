/* Meshes placed in the world with their instances. */
#pragma once

#include "material/instance.h"
#include "mesh/mesh.h"

typedef struct scene_item {
    mesh *mesh; /* strong references */
    instance *instance;
    mat4 transform;
    bool is_backdrop; /* the sky, which has no place and is not seen through glass by its pixels */
} scene_item;

typedef struct scene {
    object base;
    ARRAY(scene_item) items;
    vec3 bounds[2]; /* only while there are items */
} scene;

/* NULL when memory runs out. */
scene *scene_create(const host *host);

/* A scene with the same items; NULL when memory runs out. */
scene *scene_copy(const scene *scene);
hm_status scene_add_backdrop(scene *scene, mesh *mesh, instance *instance);

/* `transform` is 16 numbers, or NULL for the identity. */
hm_status scene_add(scene *scene, mesh *mesh, instance *instance, const float *transform);

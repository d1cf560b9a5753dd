/* Meshes placed in the world with their instances. */
#pragma once

#include "material/instance.h"
#include "mesh/mesh.h"

typedef struct scene_item {
    mesh *mesh; /* strong references */
    instance *instance;
    mat4 transform;
} scene_item;

typedef struct scene {
    object base;
    ARRAY(scene_item) items;
    vec3 bounds[2]; /* only while there are items */
} scene;

/* NULL when memory runs out. */
scene *scene_create(const host *host);

/* `transform` is 16 numbers, or NULL for the identity. */
hm_status scene_add(scene *scene, mesh *mesh, instance *instance, const float *transform);

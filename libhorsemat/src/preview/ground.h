/* Builds the ground mesh under a scene. The alpha of each vertex is the fraction of the sky that the scene
   hides from it. */
#pragma once

#include "render/scene.h"

/* The soft shadow fades to nothing at this many scene radii from the centre. */
#define GROUND_SHADOW_REACH 1.5f

/* Returns a key that is equal for scenes with the same meshes in the same places. */
uint64_t ground_key(const scene *scene);

/* Builds the ground for a scene, which must have items. `radius` is that of the bounding sphere that the
   camera keeps in view. */
hm_status ground_create(const scene *scene, float radius, mesh **out);

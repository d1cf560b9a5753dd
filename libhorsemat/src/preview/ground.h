/* Builds the mesh of the ground under a scene, with the share of the sky that the scene hides in its
   vertices' alpha. */
#pragma once

#include "render/scene.h"

/* The soft shadow has faded out this many of the scene's radii from its middle. */
#define GROUND_SHADOW_REACH 1.5f

/* Returns a key that is equal for scenes with the same meshes in the same places. */
uint64_t ground_key(const scene *scene);

/* Builds the ground for a scene, which must have items. `radius` is that of the bounding sphere that the
   camera keeps in view. */
hm_status ground_create(const scene *scene, float radius, mesh **out);

/* Adds the sky behind a preview's subject, and the ground under it. The last ground is cached. */
#pragma once

#include "asset/assets.h"
#include "render/frame.h"

typedef struct scenery {
    assets *assets;
    instance *ground_material;
    mesh *ground;
    uint64_t ground_key;
} scenery;

void scenery_free(scenery *scenery);

/* These add an item to the frame's scene, which must be the frame's own copy. */
hm_status scenery_add_ground(scenery *scenery, frame *frame, float radius);
hm_status scenery_add_sky(scenery *scenery, frame *frame, mesh *cube);

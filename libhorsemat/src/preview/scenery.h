/* What a picture has besides its subject: the sky behind it, and the ground under it. The last ground is
 * kept. */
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

/* These add to the frame's scene, which must be its own. */
hm_status scenery_add_ground(scenery *scenery, frame *frame, float radius);
hm_status scenery_add_sky(scenery *scenery, frame *frame, mesh *cube);

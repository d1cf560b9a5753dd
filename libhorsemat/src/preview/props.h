/* What a picture has besides its subject: the sky behind it, and the ground under it. The last ground is
 * kept. */
#pragma once

#include "asset/assets.h"
#include "render/frame.h"

typedef struct props {
    assets *assets;
    instance *ground_material;
    mesh *ground;
    uint64_t ground_key;
} props;

void props_free(props *props);

/* These add to the frame's scene, which must be its own. */
hm_status props_add_ground(props *props, frame *frame, float radius);
hm_status props_add_sky(props *props, frame *frame, mesh *cube);

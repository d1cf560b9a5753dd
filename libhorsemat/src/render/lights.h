/* Holds a frame's lights as the shaders read them: culled by range, and with a tile of the shadow map for
   each that casts shadows. */
#pragma once

#include "render/frame.h"
#include "shader/interface.h"

typedef struct shadow_view {
    mat4 clip_from_world;
    uint32_t x, y; /* of its tile */
} shadow_view;

typedef struct shadow_plan {
    shadow_view views[HM_MAX_LIGHTS];
    uint32_t count, tile_side, map_side;
} shadow_plan;

/* Drops the lights that reach nothing. The first stays, since shaders may ask for it. */
void lights_cull(frame *frame);

void lights_pack(const frame *frame, uint32_t largest_texture, frame_block *block, shadow_plan *plan);

/* Holds a frame's lights as the shaders read them: culled by range, and with a tile of the shadow map for
   each that casts shadows. */
#pragma once

#include "raster/shadow_map.h"
#include "render/frame.h"

/* Drops the lights that reach nothing. The first stays, since shaders may ask for it. */
void lights_cull(frame *frame);

void lights_pack(const frame *frame, uint32_t largest_texture, frame_block *block, shadow_plan *plan);

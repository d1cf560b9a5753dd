/* Packs a frame's lights for the shaders. Lights are culled by range, and each one that casts shadows gets a
   tile of the shadow map. */
#pragma once

#include "raster/shadow_map.h"
#include "render/frame.h"

/* Removes the lights whose range does not reach the scene. The first light always stays, since shaders read
   it as lightDir and lightColor. */
void lights_cull(frame *frame);

void lights_pack(const frame *frame, uint32_t largest_texture, frame_block *block, shadow_plan *plan);

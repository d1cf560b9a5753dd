/* Makes the two stages that SPIRV-Cross writes in HLSL fit together. */
#pragma once

#include "core/buffer.h"

/* Rewrites the pixel shader's inputs so that they start with all the vertex shader's outputs, in order.
   Direct3D matches the two by register, which it assigns in order, while GLSL lets a stage leave some out. */
hm_status hlsl_link(const buffer *vertex, buffer *pixel);

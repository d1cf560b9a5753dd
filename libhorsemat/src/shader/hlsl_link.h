/* Matches the interfaces of the vertex and pixel shaders that SPIRV-Cross writes in HLSL. */
#pragma once

#include "core/buffer.h"

/* Rewrites the pixel shader's inputs so that they start with all the vertex shader's outputs, in order. HLSL
   matches the two by register, which it assigns in order, while GLSL lets a stage omit inputs. */
hm_status hlsl_link(const buffer *vertex, buffer *pixel);

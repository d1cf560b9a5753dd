/* Computes the uniform block of a material, by the std140 rules (OpenGL 4.5, section 7.6.2.2).

   The values come first, in the order of Properties, and then the options of the textures. The layout is the
   same in every variant. */
#pragma once

#include "shader/shader.h"

/* Sets the offsets and the block's size. */
void layout_assign(shader *shader, report *report);

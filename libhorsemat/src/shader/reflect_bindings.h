/* Writes where a variant's blocks and textures bind, in each API's terms. */
#pragma once

#include "shader/variant.h"

/* Writes "blocks", "textures", "vulkan" and "d3d12" into an open object. */
void reflect_write_bindings(const variant *variant, buffer *json);

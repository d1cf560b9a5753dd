/* An instance as the bytes of its uniform block. */
#pragma once

#include "material/instance.h"

/* Fills all of the shader's block_size bytes. */
void pack_instance(const instance *instance, void *block);

/* Packs an instance into the bytes of its uniform block. */
#pragma once

#include "material/instance.h"

/* These fill all of the shader's block_size bytes. */
void pack_instance(const instance *instance, void *block);
void pack_defaults(const shader *shader, void *block);

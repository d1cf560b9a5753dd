#include "shader/root_signature.h"

void root_signature_add_set(root_signature *signature, bind_set set, bool has_block, uint32_t texture_count) {
    if (has_block)
        signature->parameters[signature->count++] = (root_parameter){ROOT_BLOCK, set, 1};
    if (texture_count) {
        signature->parameters[signature->count++] = (root_parameter){ROOT_TEXTURES, set, texture_count};
        signature->parameters[signature->count++] = (root_parameter){ROOT_SAMPLERS, set, texture_count};
    }
}

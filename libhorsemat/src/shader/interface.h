/* What generated GLSL and the renderer agree on: the uniform blocks and textures, and where they bind.
   The blocks' members are in shaders/Library/Frame.glsl. */
#pragma once

/* Bind sets, from the one that changes least often. Each has one uniform block, at binding 0, and then its
   textures. */
typedef enum bind_set { SET_FRAME, SET_MATERIAL, SET_OBJECT, SET_COUNT } bind_set;

typedef enum frame_texture { FRAME_ENVIRONMENT, FRAME_BRDF_TABLE, FRAME_TEXTURE_COUNT } frame_texture;

static inline const char *interface_block_name(bind_set set) {
    static const char *const NAMES[SET_COUNT] = {"hm_Frame", "hm_Material", "hm_Object"};
    return NAMES[set];
}

static inline const char *interface_frame_texture_name(frame_texture texture) {
    static const char *const NAMES[FRAME_TEXTURE_COUNT] = {"hm_environment", "hm_brdf_table"};
    return NAMES[texture];
}

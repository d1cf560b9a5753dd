/* Defines the interface between generated GLSL, the renderer and engines: the uniform blocks and textures,
   and their bindings. */
#pragma once

#include "core/status.h"

/* Lists bind sets, from the one that changes least often. Each has one uniform block, at binding 0, and then
   its textures. */
typedef enum bind_set { SET_FRAME, SET_MATERIAL, SET_OBJECT, SET_COUNT } bind_set;

/* Lists the frame's textures. Exported shaders have only the first two. */
typedef enum frame_texture {
    FRAME_ENVIRONMENT,
    FRAME_BRDF_TABLE,
    FRAME_SHADOW_MAP,
    FRAME_SCENE_COLOR,
    FRAME_GBUFFER = FRAME_SCENE_COLOR, /* it shares a slot, since no variant reads both */
    FRAME_TEXTURE_COUNT
} frame_texture;

enum { FRAME_EXPORTED_COUNT = FRAME_SHADOW_MAP };

const char *interface_block_name(bind_set set);
const char *interface_frame_texture_name(frame_texture texture);

/* Returns the first texture unit of a set, for an API that has no sets. */
static inline uint32_t interface_first_unit(bind_set set) {
    return set == SET_FRAME ? 0 : FRAME_TEXTURE_COUNT;
}

/* These three match the std140 layouts in shaders/Library/Frame.glsl. */

typedef struct light_block {
    float position[4], color[4], axis[4], attenuation[4], shadow_tile[4];
    float shadow_from_world[4][4];
} light_block;

typedef struct frame_block {
    float clip_from_world[4][4], screen_from_world[4][4];
    float camera_position[3], time;
    float environment_turn[2], environment_intensity;
    int32_t light_count;
    float backdrop[2][4];
    float backdrop_squares[2], exposure_scale, padding;
    light_block lights[HM_MAX_LIGHTS];
} frame_block;

typedef struct object_block {
    float world_from_object[4][4];
    /* [0][3] is -1 if the transform mirrors, and otherwise 1. In a batch, [1][3] is the offset of the
       material's row in the table. */
    float normal_matrix[3][4];
} object_block;

typedef struct block_member {
    const char *name, *type;
    size_t offset, size;
} block_member;

/* Returns the members of the frame's or the object's block, ending with a zeroed row. */
const block_member *interface_members(bind_set set);

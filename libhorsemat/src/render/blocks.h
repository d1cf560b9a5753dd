/* The frame's and the objects' uniform blocks: std140 twins of those in shaders/Library/Frame.glsl. */
#pragma once

#include "render/frame.h"

typedef struct light_block {
    float toward[4];
    float color[4]; /* times intensity */
} light_block;

typedef struct frame_block {
    mat4 clip_from_world;
    float camera_position[3];
    float time;
    int32_t light_count;
    float padding[3];
    light_block lights[HM_MAX_LIGHTS];
} frame_block;

typedef struct object_block {
    mat4 world_from_object;
    float normal_matrix[3][4]; /* [0][3] is -1 if the transform mirrors, else 1 */
} object_block;

void blocks_pack_frame(const frame *frame, frame_block *block);
void blocks_pack_object(mat4 transform, object_block *block);

static inline bool blocks_is_mirrored(const object_block *block) {
    return block->normal_matrix[0][3] < 0;
}

/* Fills the frame's and the objects' uniform blocks. */
#pragma once

#include "render/frame.h"
#include "shader/interface.h"

void blocks_pack_frame(const frame *frame, frame_block *block);
void blocks_pack_object(mat4 transform, object_block *block);

static inline bool blocks_is_mirrored(const object_block *block) {
    return block->normal_matrix[0][3] < 0;
}

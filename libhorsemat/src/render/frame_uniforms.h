/* Fills the frame's uniform block. */
#pragma once

#include "render/frame.h"
#include "shader/interface.h"

/* Computes the background's two colours, which differ only for the checker. They are transparent if the
   background is neither a colour nor the checker. */
void frame_uniforms_pack_background(const frame *frame, hm_background background, float colors[2][4]);
float frame_checker_side(const frame *frame);

/* Fills everything in the block except the lights and the pass's matrix. */
void frame_uniforms_pack(const frame *frame, frame_block *block);

float frame_exposure_scale(const frame *frame);

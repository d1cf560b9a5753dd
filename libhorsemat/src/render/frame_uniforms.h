/* Fills the frame's and the objects' uniform blocks. */
#pragma once

#include "render/frame.h"
#include "shader/interface.h"

/* The background's two colours, which differ for the checker; transparent if it is no colour. */
void frame_uniforms_pack_background(const frame *frame, hm_background background, float colors[2][4]);
float frame_checker_side(const frame *frame);

/* All but the lamps, and the matrix of the pass. */
void frame_uniforms_pack(const frame *frame, frame_block *block);

float frame_exposure_scale(const frame *frame);

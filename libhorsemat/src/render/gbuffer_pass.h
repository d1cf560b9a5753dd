/* Shades G-buffers on a device, with the material's own GLSL. Library/GBuffer.glsl reads them. */
#pragma once

#include "render/deferred.h"
#include "render/passes.h"
#include "render/targets.h"

typedef struct gbuffer_pass {
    passes *passes;
    gbuffer_cache cache;
    target colors;
    ARRAY(vec4) texels; /* staging memory for uploads and readbacks */
} gbuffer_pass;

/* Returns whether to draw a frame with this pass: the driver is software, and the frame has one object that
   deferred drawing supports. */
bool gbuffer_pass_suits(const gbuffer_pass *pass, const frame *frame, const queue *queue);
hm_status gbuffer_pass_run(gbuffer_pass *pass, frame *frame, queue *queue, const frame_block *block);
void gbuffer_pass_free(gbuffer_pass *pass);

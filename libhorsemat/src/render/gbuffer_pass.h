/* Shades G-buffers on a device, with the material's own GLSL. Library/GBuffer.glsl reads them. */
#pragma once

#include "render/deferred.h"
#include "render/passes.h"
#include "render/targets.h"

typedef struct gbuffer_pass {
    passes *passes;
    gbuffer_cache cache;
    target colors;
    ARRAY(vec4) texels; /* on their way to the device, or back */
} gbuffer_pass;

/* Returns whether a frame is drawn in this way: it has one object that a G-buffer serves, and the driver is
 * software. */
bool gbuffer_pass_suits(const gbuffer_pass *pass, const frame *frame, const queue *queue);
hm_status gbuffer_pass_run(gbuffer_pass *pass, frame *frame, queue *queue, const frame_block *block);
void gbuffer_pass_free(gbuffer_pass *pass);

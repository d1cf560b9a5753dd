/* The targets that a frame is drawn into, and the pass that turns their linear samples into the picture. */
#pragma once

#include "render/pipelines.h"

typedef struct output {
    gpu *gpu;
    gpu_texture_desc color_desc;
    gpu_texture *color, *depth; /* multisampled */
    gpu_texture *picture;
    gpu_buffer *block;
} output;

/* Makes the targets fit the frame. They are kept for the next one. */
hm_status output_prepare(output *output, const frame *frame);

/* Tone maps, anti-aliases and lays the background under, into frame->target. */
hm_status output_finish(output *output, pipelines *pipelines, frame *frame);
void output_free(output *output);

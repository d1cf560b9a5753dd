/* The pass that turns a band of the scene's linear samples into rows of the picture. */
#pragma once

#include "render/pipelines.h"
#include "render/targets.h"

typedef struct output {
    gpu *gpu;
    target result;
    gpu_buffer *block;
} output;

/* Tone maps, anti-aliases and lays the background under, into frame->target from `first_row` down. `glow` is
   the whole picture with mips, if the frame has bloom. */
hm_status output_write_band(output *output, pipelines *pipelines, frame *frame, const target *scene,
                            gpu_texture *bloom_source, uint32_t first_row);
void output_free(output *output);

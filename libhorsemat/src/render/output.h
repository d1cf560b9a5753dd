/* Implements the output pass, which converts a band of the scene's linear samples to rows of the image. */
#pragma once

#include "render/pipelines.h"
#include "render/targets.h"

typedef struct output {
    gpu *gpu;
    target result;
    gpu_buffer *block;
} output;

/* Tone maps and anti-aliases one band, composites it over the background, and writes it to frame->target from
   `first_row` down. `bloom_source` is the whole image with mips, if the frame has bloom. */
hm_status output_write_band(output *output, pipelines *pipelines, frame *frame, const target *scene,
                            gpu_texture *bloom_source, uint32_t first_row);
void output_free(output *output);

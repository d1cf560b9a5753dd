/* Draws a queue, or part of it, into a target. A frame does so for each shadow, for what glass shows, for
   bloom, and for each band of the picture. */
#pragma once

#include "render/pipelines.h"
#include "render/queue.h"
#include "render/residents.h"

typedef enum pass_kind {
    PASS_SHADOW, /* what casts shadows, as depth alone */
    PASS_BEHIND, /* what glass can show: all that is neither glass nor blended */
    PASS_ALL,
} pass_kind;

typedef struct pass {
    pass_kind kind;
    gpu_pass_desc targets;
    gpu_format format;
    uint32_t samples;
    mat4 clip_from_world;
} pass;

/* What the passes of a frame share. */
typedef struct passes {
    gpu *gpu;
    pipelines *pipelines;
    residents *residents;
    gpu_buffer *blocks; /* the frame's, and then each draw's; kept from frame to frame */
    size_t blocks_size;
    gpu_bind_set frame_set; /* the caller fills in its textures */
} passes;

/* Uploads the frame's block, and each draw's block and mesh. */
hm_status passes_begin_frame(passes *passes, const frame_block *block, queue *queue);
hm_status passes_run(passes *passes, const pass *pass, frame *frame, queue *queue);

/* Whether a pass of this kind would draw anything. */
bool passes_would_draw(pass_kind kind, const queue *queue);

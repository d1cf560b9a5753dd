/* Sends a queue's draws to the device: once for each shadow, once for what glass shows, and once for the
   image. */
#pragma once

#include "render/draw_data.h"

typedef enum pass_kind {
    PASS_SHADOW,
    PASS_OPAQUE, /* only the opaque draws, which glass shows */
    PASS_ALL,
    PASS_GBUFFER, /* the one material shades the frame's G-buffer, and no mesh is drawn */
    PASS_BAKE,    /* the one mesh is drawn in UV space, from both sides */
} pass_kind;

typedef struct pass {
    pass_kind kind;
    gpu_pass_desc targets;
    gpu_format format; /* of the colour */
    uint32_t samples;
    uint32_t features; /* that it adds to each variant */
    gpu_blend blend;   /* for PASS_BAKE; the others take each material's */
    mat4 clip_from_world;
} pass;

typedef struct passes {
    gpu *gpu;
    pipelines *pipelines;
    draw_data *draw_data;
    gpu_bind_set frame_set; /* the renderer adds each texture once it has been made */
} passes;

/* Uploads the frame's block, and forgets the last frame's textures. */
hm_status passes_begin_frame(passes *passes, const frame_block *block);

/* Lets the passes from here on read a texture. */
hm_status passes_set_frame_texture(passes *passes, frame_texture slot, gpu_texture *texture);

bool passes_would_draw(pass_kind kind, const queue *queue);

/* Finds the pipeline of each of a pass's draws. passes_run does that too. */
hm_status passes_compile(passes *passes, const pass *pass, frame *frame, queue *queue);
hm_status passes_run(passes *passes, const pass *pass, frame *frame, queue *queue);

/* Sets all that the queue's one material needs, for the host to draw with. */
hm_status passes_bind(passes *passes, const pass *pass, frame *frame, queue *queue);

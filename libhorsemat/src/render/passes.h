/* Sends a queue's draws to the device: once for each shadow, once for what glass shows, and once for the
   image. */
#pragma once

#include "render/draw_data.h"

typedef enum pass_kind {
    PASS_SHADOW,
    PASS_OPAQUE, /* only the opaque draws, which are seen through glass */
    PASS_ALL,
    PASS_GBUFFER, /* one material shades the frame's G-buffer, and no mesh is drawn */
    PASS_BAKE,    /* one mesh is drawn in UV space, without culling */
} pass_kind;

typedef struct pass {
    pass_kind kind;
    gpu_pass_desc targets;
    gpu_format format; /* the format of the colour target */
    uint32_t samples;
    uint32_t features; /* the features that the pass adds to each variant */
    gpu_blend blend;   /* only for PASS_BAKE; other passes use each material's blend mode */
    mat4 clip_from_world;
} pass;

typedef struct passes {
    gpu *gpu;
    pipelines *pipelines;
    draw_data *draw_data;
    gpu_bind_set frame_set; /* the renderer adds each texture once it exists */
} passes;

/* Uploads the frame's uniform block, and unbinds the previous frame's textures. */
hm_status passes_begin_frame(passes *passes, const frame_block *block);

/* Binds a frame texture for all later passes. */
hm_status passes_set_frame_texture(passes *passes, frame_texture slot, gpu_texture *texture);

bool passes_would_draw(pass_kind kind, const queue *queue);

/* Finds or creates the pipeline of each draw in a pass. passes_run calls this itself. */
hm_status passes_compile(passes *passes, const pass *pass, frame *frame, queue *queue);
hm_status passes_run(passes *passes, const pass *pass, frame *frame, queue *queue);

/* Sets the pipeline and bindings of the queue's only material, for the host to draw with. */
hm_status passes_bind(passes *passes, const pass *pass, frame *frame, queue *queue);

/* Declares what the renderer's files share. */
#pragma once

#include "render/gbuffer_pass.h"
#include "render/lights.h"
#include "render/output.h"
#include "render/passes.h"
#include "render/ray_scene.h"
#include "render/renderer.h"

struct renderer {
    gpu *gpu;
    pipelines pipelines;
    resource_cache resource_cache;
    texture_cache textures;
    output output;
    gpu_texture *brdf_table;
    float brdf_texels[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4];
    bool table_has_sheen;
    ray_scene rays;
    draw_data draw_data;
    passes passes;
    gbuffer_pass gbuffer_pass;
    target shadow_map;
    framebuffer scene, opaque_scene, bloom_source;
    /* These are used between hm_frame_begin and hm_frame_end. */
    bool is_binding;
    frame bound;
    char *bound_cache_folder;
};

/* Checks that the renderer is between hm_frame_begin and hm_frame_end if `is_wanted` is true, or outside them
   if it is false. */
hm_status renderer_check_binding(const renderer *renderer, bool is_wanted);

/* Gathers and groups the frame's materials. Free the queue even if it fails. */
hm_status renderer_queue(renderer *renderer, frame *frame, queue *queue);

/* Call these between the device's `begin` and `end`. renderer_begin_frame uploads the data that all of a
   frame's draws share. */
hm_status renderer_begin_frame(renderer *renderer, frame *frame, frame_block *block, shadow_plan *shadows);
hm_status renderer_set_brdf_table(renderer *renderer, const queue *queue);
void renderer_end_frame(renderer *renderer, frame *frame);

/* Returns the pass that draws into the host's framebuffer. */
pass renderer_host_pass(const frame *frame, mat4 clip_from_world);

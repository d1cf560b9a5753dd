/* Draws a frame through G-buffers: the CPU rasterises, something shades each point once, and the CPU
   resolves.

   It serves wherever no hardware draws, since a software driver's multisampling costs more than its shading.
   The G-buffers of a single mesh are kept, so a batch rasterises once. */
#pragma once

#include "cpu/kernels.h"
#include "raster/gbuffer_cache.h"
#include "raster/shadow_map.h"
#include "render/queue.h"

/* These return what keeps a frame or a material from being drawn so, such as "bloom", or NULL. */
const char *deferred_frame_obstacle(const frame *frame);
const char *deferred_material_obstacle(const variant *variant, const states *states, const frame *frame);

typedef struct deferred_pass {
    const frame *frame;
    const queue *queue; /* in order; a G-buffer's materials are numbered as its are */
    const frame_block *block;
    const shadow_plan *shadows; /* for the G-buffers to hold */

    /* Shades and resolves one band. It may release the context's lock meanwhile. */
    hm_status (*draw_band)(void *user, gbuffer *gbuffer, const cpu_output *output);
    void *user;
} deferred_pass;

hm_status deferred_run(const deferred_pass *pass, gbuffer_cache *cache);

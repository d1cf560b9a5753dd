/* Draws a frame through G-buffers: the CPU rasterises, the CPU's kernels or a driver shade each point once,
   and the CPU resolves the result.

   It is used when there is no hardware GPU, since a software driver's multisampling costs more than its
   shading. The G-buffers of a single mesh are cached, so a batch of thumbnails rasterises once. */
#pragma once

#include "cpu/kernels.h"
#include "raster/gbuffer_cache.h"
#include "raster/shadow_map.h"
#include "render/queue.h"

/* These return the feature that prevents deferred drawing, such as "bloom", or NULL if there is none. */
const char *deferred_unsupported_in_frame(const frame *frame);
const char *deferred_unsupported_in_material(const variant *variant, const states *states,
                                             const frame *frame);

typedef struct deferred_pass {
    const frame *frame;
    const queue *queue; /* sorted; a G-buffer's material numbers index its materials */
    const frame_block *block;
    const shadow_plan *shadows; /* the shadows to store in the G-buffers */

    /* Shades and resolves one band. It may release the context's lock meanwhile. */
    hm_status (*draw_band)(void *user, gbuffer *gbuffer, const cpu_output *output);
    void *user;
} deferred_pass;

hm_status deferred_run(const deferred_pass *pass, gbuffer_cache *cache);

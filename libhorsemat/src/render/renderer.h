/* Draws frames on one device. Every call is made with the context's lock held. */
#pragma once

#include "core/os.h"
#include "gpu/gpu.h"
#include "render/bake_tiles.h"
#include "render/frame.h"

typedef struct renderer renderer;

/* Creates a renderer. It takes ownership of the device, even when it fails. */
hm_status renderer_create(gpu *gpu, os_monitor *lock, renderer **out);
void renderer_destroy(renderer *renderer);

/* Draws a frame. It releases the lock while it decodes textures, so the caller must hold references to
   everything that the frame points to. */
hm_status renderer_draw(renderer *renderer, frame *frame);

/* Draws the frame's only item in UV space, and passes each tile to the job. It releases the lock as
   renderer_draw does. */
hm_status renderer_bake(renderer *renderer, frame *frame, const bake_job *job);

/* Frees the textures that no frame is using. */
hm_status renderer_trim(renderer *renderer);

/* Compiles a reloaded shader's variants, as pipelines_recompile does. It releases the lock meanwhile. */
void renderer_recompile(renderer *renderer, const shader *old, const shader *fresh, os_monitor *lock,
                        report *report);

/* These are for a host that issues its own draw calls. The frame is copied, and needs no scene. */
hm_status renderer_begin_binding(renderer *renderer, const frame *frame);
hm_status renderer_bind(renderer *renderer, instance *instance, const float *transform, report *report);
hm_status renderer_end_binding(renderer *renderer, hm_render_stats *stats);

/* Draws frames with no graphics driver. Every call is made with the context's lock held. */
#pragma once

#include "core/os.h"
#include "render/frame.h"

typedef struct cpu_renderer cpu_renderer;

hm_status cpu_renderer_create(const host *host, os_monitor *lock, cpu_renderer **out);
void cpu_renderer_destroy(cpu_renderer *renderer);

/* Draws a frame, and releases the lock while it decodes and shades. If the frame has a feature that this
   renderer does not support, it draws nothing and sets *unsupported to a phrase that completes "cannot draw".
   Otherwise it sets *unsupported to NULL. */
hm_status cpu_renderer_draw(cpu_renderer *renderer, frame *frame, const char **unsupported);

/* Frees the G-buffers, and the textures that no frame is using. */
void cpu_renderer_trim(cpu_renderer *renderer);

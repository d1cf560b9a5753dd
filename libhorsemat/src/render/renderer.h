/* Draws frames on one device. Every call is made with the context's lock held. */
#pragma once

#include "core/os.h"
#include "gpu/gpu.h"
#include "render/frame.h"

typedef struct renderer renderer;

/* Takes over the device, even when it fails. */
hm_status renderer_create(gpu *gpu, os_monitor *lock, renderer **out);
void renderer_destroy(renderer *renderer);

/* Releases the lock while it decodes textures, so the caller must hold references to what the frame borrows.
 */
hm_status renderer_draw(renderer *renderer, frame *frame);

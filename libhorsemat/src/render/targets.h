/* Defines a render target: a texture that is reused from frame to frame while its size and format stay the
   same. */
#pragma once

#include "gpu/gpu.h"

typedef struct target {
    gpu_texture_desc desc;
    gpu_texture *texture;
} target;

hm_status target_ensure(gpu *gpu, target *target, gpu_texture_desc desc);
void target_free(gpu *gpu, target *target);

/* Holds a colour target and, once a pass needs one, a depth target of the same size. */
typedef struct framebuffer {
    target color, depth;
} framebuffer;

hm_status framebuffer_ensure_depth(gpu *gpu, framebuffer *framebuffer);
void framebuffer_free(gpu *gpu, framebuffer *framebuffer);

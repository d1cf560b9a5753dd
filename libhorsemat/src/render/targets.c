#include "render/targets.h"

#include <string.h>

hm_status target_ensure(gpu *gpu, target *target, gpu_texture_desc desc) {
    desc.is_target = true;
    if (target->texture && memcmp(&target->desc, &desc, sizeof desc) == 0)
        return HM_OK;
    target_free(gpu, target);
    if (MAX(desc.width, desc.height) > gpu->limits.texture_side)
        return FAIL(HM_ERROR_LIMIT, "this device cannot draw an image wider or taller than %u pixels",
                    gpu->limits.texture_side);
    target->desc = desc;
    return gpu->api->texture_create(gpu, &desc, &target->texture);
}

void target_free(gpu *gpu, target *target) {
    gpu->api->destroy(gpu, target->texture);
    target->texture = NULL;
}

hm_status framebuffer_ensure_depth(gpu *gpu, framebuffer *framebuffer) {
    gpu_texture_desc desc = framebuffer->color.desc;
    desc.format = GPU_DEPTH;
    desc.levels = 1;
    return target_ensure(gpu, &framebuffer->depth, desc);
}

void framebuffer_free(gpu *gpu, framebuffer *framebuffer) {
    target_free(gpu, &framebuffer->color);
    target_free(gpu, &framebuffer->depth);
}

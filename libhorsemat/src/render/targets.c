#include "render/targets.h"

#include <string.h>

hm_status target_fit(gpu *gpu, target *target, gpu_texture_desc desc) {
    if (target->texture && memcmp(&target->desc, &desc, sizeof desc) == 0)
        return HM_OK;
    target_free(gpu, target);
    if (MAX(desc.width, desc.height) > gpu->limits.texture_side)
        return FAIL(HM_ERROR_LIMIT, "this device draws at most %u pixels a side", gpu->limits.texture_side);
    target->desc = desc;
    return gpu->api->texture_create(gpu, &desc, &target->texture);
}

void target_free(gpu *gpu, target *target) {
    gpu->api->destroy(gpu, target->texture);
    target->texture = NULL;
}

hm_status canvas_fit_depth(gpu *gpu, canvas *canvas) {
    gpu_texture_desc desc = canvas->color.desc;
    desc.format = GPU_DEPTH;
    desc.levels = 1;
    return target_fit(gpu, &canvas->depth, desc);
}

void canvas_free(gpu *gpu, canvas *canvas) {
    target_free(gpu, &canvas->color);
    target_free(gpu, &canvas->depth);
}

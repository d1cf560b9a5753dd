/* Decides which draws shade themselves. */
#include "render/queue.h"
#include "trace/occlusion.h"

/* Returns whether a material's surface is just its mesh's triangles, with no holes and nothing blended. */
static bool is_solid(const queued_material *material) {
    return material->variant.blend_mode == HM_BLEND_MODE_OPAQUE &&
           shader_is_plain_surface(material->variant.shader);
}

hm_status queue_bake_occlusion(queue *queue, const frame *frame) {
    if (!frame_is_lit(frame))
        return HM_OK;
    for (size_t i = 0; i < queue->draws.count; i++) {
        queued_material *material = &queue->materials.items[queue->draws.items[i].material];
        material->is_solid = is_solid(material);
        material->is_occluded =
            material->is_solid && material->states.receive_shadows && !material->is_transmissive &&
            !shader_has(material->variant.shader, CODE_AMBIENT) && !environment_is_black(frame->environment);
        if (material->is_occluded)
            TRY(occlusion_bake(frame->scene->items.items[queue->draws.items[i].item].mesh,
                               frame->cache_folder));
    }
    return HM_OK;
}

/* Decides which draws use baked occlusion, and which trace rays. */
#include "render/queue.h"
#include "trace/occlusion.h"

enum { MAX_TRACED_TRIANGLES = 1 << 20, ALWAYS_TRACED_TRIANGLES = 100000 };

/* Returns the most triangles for which rays are traced. A software driver shades eight fragments for each
   triangle, however small. So there a dense scene must also have no more triangles than the image has shading
   points. */
static size_t max_traced_triangles(const frame *frame, bool is_software) {
    const size_t points =
        (size_t)frame->target.width * frame->target.height * frame_scale(frame) * frame_scale(frame);
    return is_software ? MIN(MAX(points, ALWAYS_TRACED_TRIANGLES), MAX_TRACED_TRIANGLES)
                       : MAX_TRACED_TRIANGLES;
}

/* Returns whether a material is opaque, and leaves its mesh's triangles as they are. */
static bool is_plain_opaque(const queued_material *material) {
    return material->variant.blend_mode == HM_BLEND_MODE_OPAQUE &&
           shader_is_plain_surface(material->variant.shader);
}

static bool receives_occlusion(const queued_material *material) {
    return is_plain_opaque(material) && material->states.receive_shadows &&
           !shader_has(material->variant.shader, CODE_AMBIENT);
}

/* Returns whether an item's scale is uniform to within about 1%. */
static bool has_uniform_scale(const scene_item *item) {
    vec3 scales;
    glm_decompose_scalev((vec4 *)item->object.world_from_object, scales);
    return glm_vec3_min(scales) > 0.99f * glm_vec3_max(scales);
}

/* Returns whether an item is a sphere, through which Library/Transmission.glsl can refract without rays. */
static bool is_sphere(const scene_item *item) {
    mesh *mesh = item->mesh;
    vec3 center, outward;
    glm_aabb_center(mesh->bounds, center);
    for (vertex *each = mesh->vertices.items; each != mesh->vertices.items + mesh->vertices.count; each++) {
        glm_vec3_sub(each->position, center, outward);
        if (glm_vec3_dot(outward, each->normal) < 0.99f * mesh->view_radius)
            return false;
    }
    return mesh->vertices.count >= 100 && has_uniform_scale(item);
}

/* Returns whether a mesh may occlude itself in ways that its baked occlusion leaves out. */
static bool has_unbaked_occluders(const scene_item *item, const queued_material *material) {
    const occlusion_gaps gaps = item->mesh->occlusion_gaps;
    return gaps.other_parts || (gaps.back_faces && material->states.cull_mode != HM_CULL_MODE_BACK) ||
           (item->mesh->occlusion.count && !has_uniform_scale(item));
}

/* Enables ray tracing if rays could hit anything, and the scene is not too large. */
static void decide_ray_tracing(queue *queue, const scene *scene, size_t max_triangles) {
    size_t objects = 0, triangles = 0;
    bool hits_itself = false, has_receiver = false, is_too_slow = false;
    queue->rays_cover_all_opaque = queue->is_fully_baked = true;
    for (const queued_draw *draw = queue->draws.items; draw != queue->draws.items + queue->draws.count;
         draw++) {
        const queued_material *material = &queue->materials.items[draw->material];
        const scene_item *item = &scene->items.items[draw->item];
        has_receiver |= receives_occlusion(material);
        if (material->is_visible_to_rays || (receives_occlusion(material) && !item->is_backdrop))
            queue->is_fully_baked &= ++objects == 1 && !has_unbaked_occluders(item, material);
        if (!material->is_visible_to_rays) {
            queue->rays_cover_all_opaque &=
                item->is_backdrop || states_is_blended(material->states.blend_mode);
            continue;
        }
        if (objects == 1)
            hits_itself = item->mesh->occlusion.count || (material->is_transmissive && !is_sphere(item));
        is_too_slow |= item->mesh->occlusion_gaps.everything;
        triangles += item->mesh->indices.count / 3;
    }
    is_too_slow |= triangles > max_triangles;
    queue->has_rays =
        has_receiver && triangles > 0 && (hits_itself || !queue->is_fully_baked) && !is_too_slow;
    for (queued_material *each = queue->materials.items;
         each != queue->materials.items + queue->materials.count; each++)
        each->casts_rays = queue->has_rays && receives_occlusion(each);
}

hm_status queue_find_occlusion(queue *queue, const frame *frame, bool is_software) {
    if (!frame_is_lit(frame))
        return HM_OK;
    const bool is_high = frame->quality == HM_QUALITY_HIGH,
               has_sky = !environment_is_black(frame->environment);
    for (const queued_draw *draw = queue->draws.items; draw != queue->draws.items + queue->draws.count;
         draw++) {
        queued_material *material = &queue->materials.items[draw->material];
        const scene_item *item = &frame->scene->items.items[draw->item];
        material->is_occluded = has_sky && receives_occlusion(material) && !material->is_transmissive;
        material->is_visible_to_rays =
            is_high && is_plain_opaque(material) && material->states.cast_shadows && !item->is_backdrop;
        if (material->is_occluded || material->is_visible_to_rays)
            TRY(occlusion_bake(item->mesh, frame->cache_folder));
    }
    if (is_high)
        decide_ray_tracing(queue, frame->scene, max_traced_triangles(frame, is_software));
    return HM_OK;
}

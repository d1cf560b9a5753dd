#include "preview/preview.h"

#include "preview/studio.h"

/* At 30 degrees, this puts the camera 4.2 from a unit sphere. */
#define FRAMING_MARGIN 1.08704f

void preview_free(preview *preview) {
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++)
        for (size_t detail = 0; detail < SHAPE_DETAIL_COUNT; detail++)
            object_release(preview->shapes[shape][detail]);
    object_release(preview->studio);
    object_release(preview->darkness);
    *preview = (struct preview){.host = preview->host};
}

hm_status preview_shape(preview *preview, hm_shape shape, const image *target, mesh **out) {
    uint32_t detail = shape_detail_for(MAX(target->width, target->height));
    mesh **kept = &preview->shapes[shape][detail];
    if (!*kept)
        TRY(shape_create(preview->host, shape, detail, kept));
    *out = *kept;
    return HM_OK;
}

hm_status preview_light(preview *preview, frame *frame) {
    if (frame->environment)
        return HM_OK;
    bool is_studio = frame->light_count == 0;
    if (is_studio)
        frame->lights[frame->light_count++] = studio_key_lamp();
    if (is_studio && !preview->studio)
        TRY(studio_create_environment(preview->host, frame->cache_folder, &preview->studio));
    if (!is_studio && !preview->darkness)
        TRY(environment_from_color(preview->host, GLM_VEC3_ZERO, &preview->darkness));
    frame->environment = is_studio ? preview->studio : preview->darkness;
    return HM_OK;
}

static void frame_scene(frame *frame, mesh *subject) {
    camera *camera = &frame->camera;
    scene *scene = frame->scene;
    float radius = 0;
    if (scene->items.count) {
        glm_aabb_center(scene->bounds, camera->target);
        radius = subject ? subject->view_radius : glm_aabb_radius(scene->bounds);
    }
    float aspect = (float)frame->target.width / (float)frame->target.height;
    float half_angle = atanf(tanf(camera->fov / 2) * fminf(aspect, 1));
    float distance = FRAMING_MARGIN * (radius > 0 ? radius : 1) / sinf(half_angle);
    glm_vec3_copy(camera->target, camera->position);
    glm_vec3_muladds(subject ? subject->view_direction : GLM_ZUP, distance, camera->position);
}

/* How near to the plane of the camera the bounds of the subject come. */
static float nearest_depth(camera camera, mesh *subject) {
    vec3 forward, center, half;
    glm_vec3_sub(camera.target, camera.position, forward);
    glm_vec3_normalize(forward);
    glm_aabb_center(subject->bounds, center);
    glm_vec3_sub(subject->bounds[1], center, half);
    glm_vec3_sub(center, camera.position, center);
    float depth = glm_vec3_dot(center, forward);
    glm_vec3_abs(forward, forward);
    return depth - glm_vec3_dot(half, forward);
}

void preview_aim(frame *frame, mesh *subject) {
    if (glm_vec3_distance2(frame->camera.position, frame->camera.target) == 0)
        frame_scene(frame, subject);
    float depth = subject ? nearest_depth(frame->camera, subject) : 0;
    if (subject && depth > 0)
        frame->pixels_per_uv =
            subject->length_per_uv * (float)frame->target.height / (2 * tanf(frame->camera.fov / 2) * depth);
}

#include "preview/preview.h"

#include "preview/framing.h"
#include "preview/studio.h"

void preview_free(preview *preview) {
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++)
        for (size_t detail = 0; detail < SHAPE_DETAIL_COUNT; detail++)
            object_release(preview->shapes[shape][detail]);
    object_release(preview->studio);
    object_release(preview->black_environment);
    scenery_free(&preview->scenery);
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

/* Gives the frame an environment if it has none: the studio if it has no lights either, and otherwise
   black. */
static hm_status ensure_lighting(preview *preview, frame *frame, bool can_shadow_itself) {
    if (frame->environment)
        return HM_OK;
    bool is_studio = frame->light_count == 0;
    frame->is_studio = is_studio;
    if (is_studio) {
        hm_light *key = &frame->lights[frame->light_count++];
        *key = studio_key_light();
        key->cast_shadows = can_shadow_itself;
        glm_vec3_rotate(key->direction, frame->environment_rotation, GLM_YUP);
    }
    if (is_studio && !preview->studio)
        TRY(studio_create_environment(preview->host, frame->cache_folder, &preview->studio));
    if (!is_studio && !preview->black_environment)
        TRY(environment_from_color(preview->host, GLM_VEC3_ZERO, &preview->black_environment));
    frame->environment = is_studio ? preview->studio : preview->black_environment;
    return HM_OK;
}

/* Replaces the frame's scene with a copy that may be modified. */
static hm_status copy_scene(frame *frame) {
    scene *copy = scene_copy(frame->scene);
    if (!copy)
        return FAIL_MEMORY();
    object_release(frame->scene);
    frame->scene = copy;
    return HM_OK;
}

/* Rotates the scene about its origin, so that its up axis becomes +Y. */
static hm_status rotate_to_y_up(frame *frame) {
    mat4 from_z = {{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}};
    mat4 from_x = {{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    TRY(copy_scene(frame));
    for (size_t i = 0; i < frame->scene->items.count; i++) {
        mat4 transform;
        glm_mat4_copy(frame->scene->items.items[i].object.world_from_object, transform);
        glm_mat4_mul(frame->up_axis == HM_UP_AXIS_Z ? from_z : from_x, transform, transform);
        TRY(scene_move(frame->scene, i, transform[0]));
    }
    return HM_OK;
}

static void orbit(vec3 point, vec3 center, float angle) {
    glm_vec3_sub(point, center, point);
    glm_vec3_rotate(point, angle, GLM_YUP);
    glm_vec3_add(point, center, point);
}

/* Applies the frame's turntable angle by rotating the camera, the lights and the environment the other way,
   so that the scene is unchanged. */
static void apply_turntable(frame *frame) {
    vec3 center;
    glm_aabb_center(frame->subject_bounds, center);
    orbit(frame->camera.position, center, -frame->turn);
    orbit(frame->camera.target, center, -frame->turn);
    glm_vec3_rotate(frame->camera.up, -frame->turn, GLM_YUP);
    for (uint32_t i = 0; i < frame->light_count; i++) {
        orbit(frame->lights[i].position, center, -frame->turn);
        glm_vec3_rotate(frame->lights[i].direction, -frame->turn, GLM_YUP);
    }
    frame->environment_rotation -= frame->turn;
}

/* Returns the depth of the nearest corner of the subject's bounds, along the camera's view direction. */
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

static void find_pixels_per_uv(frame *frame, mesh *subject) {
    const camera camera = frame->camera;
    float half_height =
        camera.is_orthographic ? camera.half_height : tanf(camera.fov / 2) * nearest_depth(camera, subject);
    if (half_height > 0)
        frame->pixels_per_uv =
            subject->length_per_uv * (float)(frame_scale(frame) * frame->target.height) / (2 * half_height);
}

static hm_status add_scenery(preview *preview, frame *frame, float radius, bool has_ground) {
    bool has_sky = frame->background == HM_BACKGROUND_ENVIRONMENT && frame_is_lit(frame);
    if (!has_ground && !has_sky)
        return HM_OK;
    TRY(copy_scene(frame));
    if (has_ground)
        TRY(scenery_add_ground(&preview->scenery, frame, radius));
    mesh *cube;
    TRY(preview_shape(preview, HM_SHAPE_CUBE, &frame->target, &cube));
    return has_sky ? scenery_add_sky(&preview->scenery, frame, cube) : HM_OK;
}

hm_status preview_set_up(preview *preview, frame *frame, mesh *subject, bool has_ground) {
    if (frame->up_axis != HM_UP_AXIS_Y && !(subject && mesh_is_preview_shape(subject)))
        TRY(rotate_to_y_up(frame));
    scene_update_bounds(frame->scene);
    if (frame->scene->items.count)
        for (size_t i = 0; i < 2; i++)
            glm_vec3_copy(frame->scene->bounds[i], frame->subject_bounds[i]);
    float radius = subject ? subject->view_radius : glm_aabb_radius(frame->subject_bounds);
    radius = radius > 0 ? radius : 1;
    has_ground &= frame->scene->items.count > 0;
    if (!frame->has_projection && glm_vec3_distance2(frame->camera.position, frame->camera.target) == 0) {
        float front_azimuth = framing_aim(frame, subject, radius, has_ground);
        /* Turn the studio so that it lights the front of a flat subject. */
        if (!frame->environment && !frame->light_count)
            frame->environment_rotation += front_azimuth;
    }
    if (subject && !frame->has_projection && !frame->is_warm_up)
        find_pixels_per_uv(frame, subject);
    if (frame->turn != 0)
        apply_turntable(frame);
    /* With a ground, the key light casts no shadow, since a hard shadow would not match its soft box. */
    TRY(ensure_lighting(preview, frame, subject && !subject->is_convex && !has_ground));
    return add_scenery(preview, frame, radius, has_ground && frame->view == HM_VIEW_SHADED);
}

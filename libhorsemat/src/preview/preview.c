#include "preview/preview.h"

#include "preview/ground.h"
#include "preview/studio.h"

/* At 30 degrees, this puts the camera 4.2 from a unit sphere. */
#define FRAMING_MARGIN 1.08704f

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
static hm_status light(preview *preview, frame *frame, bool can_shadow_itself) {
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

static void frame_scene(frame *frame, mesh *subject, float radius, bool has_ground) {
    camera *camera = &frame->camera;
    vec3 direction;
    glm_vec3_copy(subject ? subject->view_direction : GLM_ZUP, direction);
    glm_aabb_center(frame->subject_bounds, camera->target);
    vec3 half;
    glm_vec3_sub(frame->subject_bounds[1], camera->target, half);
    if (!subject &&
        fminf(half[0], half[1]) < 0.02f * half[2]) /* or a floor or a side wall would be edge on */
        glm_vec3_copy(half[1] < half[0] ? (vec3){0, 0.8f, 0.6f} : (vec3){0.8f, 0, 0.6f}, direction);
    if (has_ground) { /* from above, and far enough back for all of the soft shadow */
        direction[1] = fmaxf(direction[1], 0.3f);
        glm_vec3_normalize(direction);
        camera->target[1] -= 0.2f * radius;
        radius *= 0.92f * GROUND_SHADOW_REACH;
    }
    float aspect = (float)frame->target.width / (float)frame->target.height;
    float half_angle = atanf(tanf(camera->fov / 2) * fminf(aspect, 1));
    float distance = FRAMING_MARGIN * radius / sinf(half_angle);
    float reach = fmaxf(half[0] / aspect, half[1]);
    if (!subject && !has_ground && frame->turn == 0 && direction[2] == 1 &&
        reach > 0) /* a scene is seen along Z, where its box fits closer than its ball */
        distance = fminf(distance, FRAMING_MARGIN * reach / tanf(camera->fov / 2) + half[2]);
    glm_vec3_copy(camera->target, camera->position);
    glm_vec3_muladds(direction, distance, camera->position);
}

static void orbit(vec3 point, vec3 center, float angle) {
    glm_vec3_sub(point, center, point);
    glm_vec3_rotate(point, angle, GLM_YUP);
    glm_vec3_add(point, center, point);
}

/* Applies the frame's turn by rotating the camera, the lights and the environment the other way, so the scene
   stays as it is. */
static void turn(frame *frame) {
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

/* Returns how near to the plane of the camera the bounds of the subject come. */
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

static hm_status add_scenery(preview *preview, frame *frame, float radius, bool has_ground) {
    bool has_sky = frame->background == HM_BACKGROUND_ENVIRONMENT && frame_is_lit(frame);
    if (!has_ground && !has_sky)
        return HM_OK;
    scene *copy = scene_copy(frame->scene);
    if (!copy)
        return FAIL_MEMORY();
    object_release(frame->scene);
    frame->scene = copy;
    if (has_ground)
        TRY(scenery_add_ground(&preview->scenery, frame, radius));
    mesh *cube;
    TRY(preview_shape(preview, HM_SHAPE_CUBE, &frame->target, &cube));
    return has_sky ? scenery_add_sky(&preview->scenery, frame, cube) : HM_OK;
}

hm_status preview_set_up(preview *preview, frame *frame, mesh *subject, bool has_ground) {
    scene_update_bounds(frame->scene);
    if (frame->scene->items.count)
        for (size_t i = 0; i < 2; i++)
            glm_vec3_copy(frame->scene->bounds[i], frame->subject_bounds[i]);
    float radius = subject ? subject->view_radius : glm_aabb_radius(frame->subject_bounds);
    radius = radius > 0 ? radius : 1;
    has_ground &= frame->scene->items.count > 0;
    if (!frame->has_projection && glm_vec3_distance2(frame->camera.position, frame->camera.target) == 0)
        frame_scene(frame, subject, radius, has_ground);
    float depth =
        subject && !frame->has_projection && !frame->is_warm_up ? nearest_depth(frame->camera, subject) : 0;
    if (subject && depth > 0)
        frame->pixels_per_uv = subject->length_per_uv * (float)(frame_scale(frame) * frame->target.height) /
                               (2 * tanf(frame->camera.fov / 2) * depth);
    if (frame->turn != 0)
        turn(frame);
    /* Over a ground, the key light casts no shadow, since a hard one would not match its soft box. */
    TRY(light(preview, frame, subject && !subject->is_convex && !has_ground));
    return add_scenery(preview, frame, radius, has_ground && frame->view == HM_VIEW_SHADED);
}

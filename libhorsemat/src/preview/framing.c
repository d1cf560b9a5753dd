#include "preview/framing.h"

#include "core/trig.h"
#include "preview/ground.h"

/* With a field of view of 30 degrees, this margin puts the camera 4.2 units from a unit sphere's centre. */
#define MARGIN 1.08704f

/* By default, a model is seen in a three-quarter view, from slightly above. */
#define DEFAULT_AZIMUTH (GLM_PIf / 6)
#define DEFAULT_ELEVATION (GLM_PIf / 9)

/* A subject counts as flat if its mean normal is at least this long. */
#define MIN_FLAT_NORMAL_LENGTH 0.95f
/* It also counts as flat if its thickness is below this fraction of its shorter side. A horizontal subject
   must be thinner, since a floor with objects on it has a similar shape. */
#define MAX_VERTICAL_THICKNESS 0.2f
#define MAX_HORIZONTAL_THICKNESS 0.02f

/* A scene with more vertices than this is framed by its items' bounding boxes. */
enum { MAX_FITTED_VERTICES = 1 << 22 };

static void direction_at(float azimuth, float elevation, vec3 out) {
    glm_vec3_copy((vec3){trig_sin(azimuth) * trig_cos(elevation), trig_sin(elevation),
                         trig_cos(azimuth) * trig_cos(elevation)},
                  out);
}

/* Computes the area-weighted mean of a scene's normals. It has unit length only if all the normals are
   equal. */
static void find_mean_normal(const scene *scene, vec3 out) {
    float area = 0;
    glm_vec3_zero(out);
    for (size_t i = 0; i < scene->items.count; i++) {
        scene_item *item = &scene->items.items[i];
        vec4 *axes = item->object.world_from_object;
        vec3 facing = {0};
        float stretch = 0; /* the largest factor by which the transform scales an area */
        for (size_t c = 0; c < 3; c++) {
            vec3 cofactor;
            glm_vec3_cross(axes[(c + 1) % 3], axes[(c + 2) % 3], cofactor);
            glm_vec3_muladds(cofactor, item->mesh->mean_normal[c], facing);
            stretch = fmaxf(stretch, glm_vec3_norm(cofactor));
        }
        glm_vec3_muladds(facing, item->is_mirrored ? -item->mesh->area : item->mesh->area, out);
        float opposed = 1 - glm_vec3_norm(item->mesh->mean_normal);
        area += item->mesh->area * (glm_vec3_norm(facing) + opposed * stretch);
    }
    glm_vec3_scale(out, area > 0 ? 1 / area : 0, out);
}

/* Finds the direction that a flat subject faces. Returns false if the subject is not flat. */
static bool find_front(frame *frame, vec3 out) {
    find_mean_normal(frame->scene, out);
    if (glm_vec3_norm(out) > MIN_FLAT_NORMAL_LENGTH) {
        glm_vec3_normalize(out);
        return true;
    }
    vec3 size;
    glm_vec3_sub(frame->subject_bounds[1], frame->subject_bounds[0], size);
    for (size_t c = 0; c < 3; c++) {
        float shorter_side = fminf(size[(c + 1) % 3], size[(c + 2) % 3]);
        if (size[c] < (c == 1 ? MAX_HORIZONTAL_THICKNESS : MAX_VERTICAL_THICKNESS) * shorter_side) {
            float side = out[c] < -0.5f ? -1 : 1;
            glm_vec3_zero(out);
            out[c] = side;
            return true;
        }
    }
    return false;
}

/* Chooses the direction from the subject to the camera. Returns the same azimuth as framing_aim. */
static float choose_direction(frame *frame, const mesh *subject, vec3 out) {
    if (frame->has_camera_angles) {
        direction_at(frame->azimuth, frame->elevation, out);
        /* Tilt `up` with the camera, so that the azimuth still applies from straight above. */
        if (glm_vec3_eqv(frame->camera.up, GLM_YUP))
            direction_at(frame->azimuth, frame->elevation + GLM_PI_2f, frame->camera.up);
    } else if (subject && mesh_is_preview_shape(subject)) {
        glm_vec3_copy((float *)subject->view_direction, out);
    } else if (find_front(frame, out)) {
        return hypotf(out[0], out[2]) > 0.1f ? trig_atan2(out[0], out[2]) : 0;
    } else if (frame->scene->items.count) {
        direction_at(DEFAULT_AZIMUTH, DEFAULT_ELEVATION, out);
    } else {
        glm_vec3_copy(GLM_ZUP, out);
    }
    return 0;
}

enum { RIGHT, LEFT, TOP, BOTTOM, NEAR, SIDE_COUNT };

/* Holds planes of fixed directions, which are pushed outward until they enclose a scene. */
typedef struct enclosure {
    vec3 normals[SIDE_COUNT];
    float extents[SIDE_COUNT]; /* the largest dot product of each normal with a point's offset */
} enclosure;

static void enclose_item(enclosure *enclosure, scene_item *item, vec3 origin, bool by_box) {
    vec4 *axes = item->object.world_from_object;
    const mesh *mesh = item->mesh;
    vec3 offset;
    glm_vec3_sub(axes[3], origin, offset);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        float *normal = enclosure->normals[side], extent = by_box ? 0 : -INFINITY;
        vec3 local = {glm_vec3_dot(axes[0], normal), glm_vec3_dot(axes[1], normal),
                      glm_vec3_dot(axes[2], normal)};
        for (size_t c = 0; by_box && c < 3; c++)
            extent += local[c] * mesh->bounds[local[c] > 0][c];
        for (size_t i = 0; !by_box && i < mesh->vertices.count; i++)
            extent = MAX(extent, glm_vec3_dot(local, mesh->vertices.items[i].position));
        enclosure->extents[side] = fmaxf(enclosure->extents[side], extent + glm_vec3_dot(offset, normal));
    }
}

/* Encloses the scene with the four side planes of a view, which widen by `slopes` away from the camera, and
   with a plane that faces the camera. Offsets are from the camera's target. */
static enclosure enclose(frame *frame, camera_axes axes, const float slopes[2]) {
    enclosure enclosure;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        enclosure.extents[side] = -INFINITY;
        glm_vec3_scale(axes.forward, side == NEAR ? -1 : -slopes[side / 2], enclosure.normals[side]);
        if (side != NEAR)
            glm_vec3_muladds(side < TOP ? axes.right : axes.up, side % 2 ? -1 : 1, enclosure.normals[side]);
    }
    size_t vertex_count = 0;
    for (size_t i = 0; i < frame->scene->items.count; i++)
        vertex_count += frame->scene->items.items[i].mesh->vertices.count;
    for (size_t i = 0; i < frame->scene->items.count; i++)
        enclose_item(&enclosure, &frame->scene->items.items[i], frame->camera.target,
                     vertex_count > MAX_FITTED_VERTICES);
    return enclosure;
}

static float aspect_of(const frame *frame) {
    return (float)frame->target.width / (float)frame->target.height;
}

/* These measure an enclosure horizontally (axis 0) or vertically (axis 1), in the plane of the target. */

static float half_size(const enclosure *enclosure, size_t axis) {
    return (enclosure->extents[2 * axis] + enclosure->extents[2 * axis + 1]) / 2;
}

static float middle(const enclosure *enclosure, size_t axis) {
    return (enclosure->extents[2 * axis] - enclosure->extents[2 * axis + 1]) / 2;
}

/* Moves the camera's target to the centre of the scene's outline, and sets its half height. Returns the
   shortest distance from the target at which the outline fits. */
static float fit_outline(frame *frame, vec3 direction, float radius) {
    camera *camera = &frame->camera;
    camera_axes axes = camera_axes_along((vec3){-direction[0], -direction[1], -direction[2]}, camera->up);
    float aspect = aspect_of(frame), slope = camera->is_orthographic ? 0 : trig_tan(camera->fov / 2) / MARGIN;
    enclosure fit = enclose(frame, axes, (float[]){aspect * slope, slope});
    float half = fmaxf(half_size(&fit, 0) / aspect, half_size(&fit, 1)), distance = 3 * radius;
    camera->half_height = MARGIN * fmaxf(half, 1e-3f * radius);
    if (!camera->is_orthographic) {
        distance = fmaxf(half / slope, fmaxf(fit.extents[NEAR], 0) + 0.1f * radius);
        /* Fit again with the outline's own slopes, which are less than the view's where there is room to
           spare. */
        fit = enclose(frame, axes, (float[]){half_size(&fit, 0) / distance, half_size(&fit, 1) / distance});
    }
    glm_vec3_muladds(axes.right, middle(&fit, 0), camera->target);
    glm_vec3_muladds(axes.up, middle(&fit, 1), camera->target);
    return distance;
}

/* Sets the camera's half height to fit a sphere around its target. Returns the distance at which the sphere
   fits. */
static float fit_sphere(frame *frame, float radius) {
    float narrowing = fminf(aspect_of(frame), 1);
    frame->camera.half_height = MARGIN * radius / narrowing;
    if (frame->camera.is_orthographic)
        return 3 * radius;
    return MARGIN * radius / trig_sin(trig_atan2(trig_tan(frame->camera.fov / 2) * narrowing, 1));
}

float framing_aim(frame *frame, const mesh *subject, float radius, bool has_ground) {
    camera *camera = &frame->camera;
    vec3 direction;
    float front_azimuth = choose_direction(frame, subject, direction);
    glm_aabb_center(frame->subject_bounds, camera->target);
    /* Look from above, and from far enough back to show the whole soft shadow. */
    if (has_ground) {
        if (!frame->has_camera_angles) {
            direction[1] = fmaxf(direction[1], 0.3f);
            glm_vec3_normalize(direction);
        }
        camera->target[1] -= 0.2f * radius;
        radius *= 0.92f * GROUND_SHADOW_REACH;
    }
    /* Framing a sphere keeps the subject's size constant on a turntable. A preview shape's sphere was chosen
       for its default view, and may not contain its corners from other angles. */
    bool is_default_view = subject && mesh_is_preview_shape(subject) && !frame->has_camera_angles;
    bool frames_sphere = is_default_view || has_ground || frame->turn != 0 || !frame->scene->items.count;
    float distance = frames_sphere ? fit_sphere(frame, radius) : fit_outline(frame, direction, radius);
    glm_vec3_copy(camera->target, camera->position);
    glm_vec3_muladds(direction, distance, camera->position);
    return front_azimuth;
}

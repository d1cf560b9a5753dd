#include "render/camera.h"

#include "core/trig.h"

/* An orthographic camera's eye is this many scene radii away, but near enough that a shader can square the
   distance without overflow. */
#define FAR_EYE_RADII 1e5f
#define FAR_EYE_LIMIT 1e18f

static void set_perspective(float fov, float aspect, float near, float far, mat4 projection) {
    glm_perspective(fov, aspect, near, far, projection);
    projection[1][1] = 1 / trig_tan(fov / 2);
    projection[0][0] = projection[1][1] / aspect;
}

camera_axes camera_axes_along(const vec3 forward, const vec3 up) {
    camera_axes axes;
    glm_vec3_divs((float *)forward, glm_vec3_norm((float *)forward), axes.forward);
    glm_vec3_normalize_to((float *)up, axes.up);
    glm_vec3_cross(axes.forward, axes.up, axes.right);
    /* The camera looks along `up`, so choose another. Seen from above, -Z is the top of the image. */
    if (glm_vec3_norm(axes.right) < 1e-4f)
        glm_vec3_copy(fabsf(axes.forward[1]) > 0.5f ? (vec3){0, 0, axes.forward[1]} : GLM_YUP, axes.up);
    glm_vec3_crossn(axes.forward, axes.up, axes.right);
    glm_vec3_cross(axes.right, axes.forward, axes.up);
    return axes;
}

static camera_axes axes_of(camera camera) {
    vec3 forward;
    glm_vec3_sub(camera.target, camera.position, forward);
    return camera_axes_along(forward, camera.up);
}

void camera_view_from_world(vec3 eye, camera_axes axes, mat4 out) {
    glm_vec3_negate(axes.forward);
    glm_vec4(axes.right, -glm_vec3_dot(axes.right, eye), out[0]);
    glm_vec4(axes.up, -glm_vec3_dot(axes.up, eye), out[1]);
    glm_vec4(axes.forward, -glm_vec3_dot(axes.forward, eye), out[2]);
    glm_vec4_copy((vec4){0, 0, 0, 1}, out[3]);
    glm_mat4_transpose(out);
}

void camera_clip_from_world(camera camera, float aspect, vec3 bounds[2], mat4 out) {
    camera_axes axes = axes_of(camera);

    /* Twice the bounds' radius leaves room for shaders that move vertices. */
    vec3 center;
    glm_aabb_center(bounds, center);
    glm_vec3_sub(center, camera.position, center);
    float depth = glm_vec3_dot(center, axes.forward), reach = 2 * glm_aabb_radius(bounds);
    float far = fmaxf(1.01f * depth + reach, 1e-6f), near = fmaxf(0.99f * depth - reach, 1e-4f * far);

    mat4 view, projection;
    camera_view_from_world(camera.position, axes, view);
    if (camera.is_orthographic)
        glm_ortho(-aspect * camera.half_height, aspect * camera.half_height, -camera.half_height,
                  camera.half_height, near, far, projection);
    else
        set_perspective(camera.fov, aspect, near, far, projection);
    glm_mat4_mul(projection, view, out);
}

void camera_eye(camera camera, vec3 bounds[2], vec3 out) {
    glm_vec3_copy(camera.position, out);
    if (!camera.is_orthographic)
        return;
    vec3 center;
    glm_aabb_center(bounds, center);
    float reach = glm_vec3_distance(center, camera.position) + glm_aabb_radius(bounds);
    camera_axes axes = axes_of(camera);
    glm_vec3_muladds(axes.forward, -fminf(FAR_EYE_RADII * reach, FAR_EYE_LIMIT), out);
}

float camera_sort_distance(const camera *camera, const vec3 point) {
    vec3 offset, forward;
    glm_vec3_sub((float *)point, (float *)camera->position, offset);
    if (!camera->is_orthographic)
        return glm_vec3_norm2(offset);
    glm_vec3_sub((float *)camera->target, (float *)camera->position, forward);
    float depth = glm_vec3_dot(offset, forward);
    return depth > 0 ? depth : 0;
}

#include "render/camera.h"

void camera_clip_from_world(camera camera, float aspect, vec3 bounds[2], mat4 out) {
    vec3 forward, side, center;
    glm_vec3_sub(camera.target, camera.position, forward);
    glm_vec3_divs(forward, glm_vec3_norm(forward), forward);
    glm_vec3_normalize(camera.up);
    glm_vec3_cross(forward, camera.up, side);
    if (glm_vec3_norm(side) < 1e-4f) /* looking along `up`: from above, -Z is the top of the image */
        glm_vec3_copy(fabsf(forward[1]) > 0.5f ? (vec3){0, 0, forward[1]} : GLM_YUP, camera.up);

    /* Twice the bounds' radius leaves room for shaders that move vertices. */
    glm_aabb_center(bounds, center);
    glm_vec3_sub(center, camera.position, center);
    float depth = glm_vec3_dot(center, forward), reach = 2 * glm_aabb_radius(bounds);
    float far = fmaxf(1.01f * depth + reach, 1e-6f), near = fmaxf(0.99f * depth - reach, 1e-4f * far);

    mat4 view, projection;
    glm_look(camera.position, forward, camera.up, view);
    glm_perspective(camera.fov, aspect, near, far, projection);
    glm_mat4_mul(projection, view, out);
}

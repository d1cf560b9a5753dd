/* Defines a perspective or an orthographic camera. */
#pragma once

#include <cglm/cglm.h>

typedef struct camera {
    vec3 position, target, up;
    float fov; /* the vertical field of view, in radians */
    bool is_orthographic;
    float half_height; /* half the height of an orthographic view, in world units */
} camera;

/* Holds an orthonormal basis. */
typedef struct camera_axes {
    vec3 right, up, forward;
} camera_axes;

/* Finds the axes of a camera that looks along `forward`. Neither argument needs unit length. */
camera_axes camera_axes_along(const vec3 forward, const vec3 up);

/* Computes the view matrix of an eye with these axes. glm_look is unsuitable, since it adds the direction to
   the eye's position, which loses the direction to rounding far from the origin. */
void camera_view_from_world(vec3 eye, camera_axes axes, mat4 out);

/* Computes the matrix from world space to the device's clip space, with near and far planes that enclose
   `bounds`. */
void camera_clip_from_world(camera camera, float aspect, vec3 bounds[2], mat4 out);

/* Computes the eye position from which shaders derive the view vector. For an orthographic camera, it is so
   far back that the vector is constant over `bounds`. So no shader needs a special case. */
void camera_eye(camera camera, vec3 bounds[2], vec3 out);

/* Returns a sort key that is never negative, and increases with a point's distance from the camera. */
float camera_sort_distance(const camera *camera, const vec3 point);

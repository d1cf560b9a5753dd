/* Defines a perspective or an orthographic camera. */
#pragma once

#include <cglm/cglm.h>

typedef struct camera {
    vec3 position, target, up;
    float fov; /* vertical */
    bool is_orthographic;
    float half_height; /* of an orthographic view, in the world */
} camera;

/* Holds unit vectors at right angles. */
typedef struct camera_axes {
    vec3 right, up, forward;
} camera_axes;

/* Finds the axes of a camera that looks along `forward`. Neither argument needs unit length. */
camera_axes camera_axes_along(const vec3 forward, const vec3 up);

/* Computes the matrix from the world to the device's clip space, with a depth range that holds `bounds`. */
void camera_clip_from_world(camera camera, float aspect, vec3 bounds[2], mat4 out);

/* Finds the point from which shaders take the view vector. An orthographic camera's is so far back that the
   vector is the same all over `bounds`. So no shader, built in or not, has a case for it. */
void camera_eye(camera camera, vec3 bounds[2], vec3 out);

/* Returns a number that is never negative, and is greater for points that are further behind others. */
float camera_sort_distance(const camera *camera, const vec3 point);

/* Defines a perspective camera. */
#pragma once

#include <cglm/cglm.h>

typedef struct camera {
    vec3 position, target, up;
    float fov; /* vertical */
} camera;

/* Computes the matrix from the world to the device's clip space, with a depth range that holds `bounds`. */
void camera_clip_from_world(camera camera, float aspect, vec3 bounds[2], mat4 out);

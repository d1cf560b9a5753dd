/* Implements the octahedral map between directions and the square -1..1: the upper hemisphere is the inner
   diamond, and the lower folds out into the corners. Library/Environment.glsl has the same map. */
#pragma once

#include <cglm/cglm.h>

static inline void octahedral_fold(vec2 point) {
    float x = point[0], y = point[1];
    point[0] = copysignf(1 - fabsf(y), x);
    point[1] = copysignf(1 - fabsf(x), y);
}

static inline void octahedral_from_direction(const vec3 direction, vec2 point) {
    float scale = 1 / (fabsf(direction[0]) + fabsf(direction[1]) + fabsf(direction[2]));
    point[0] = direction[0] * scale;
    point[1] = direction[2] * scale;
    if (direction[1] < 0)
        octahedral_fold(point);
}

/* Computes the direction of texel (x, y) in a tile whose outer texel centres lie exactly on the square's
   edge. Texels that meet across the edge are then equal, so bilinear filtering needs no border. */
static inline void octahedral_texel_direction(uint32_t x, uint32_t y, uint32_t side, vec3 direction) {
    vec2 point = {2 * (float)x / (float)(side - 1) - 1, 2 * (float)y / (float)(side - 1) - 1};
    float up = 1 - fabsf(point[0]) - fabsf(point[1]);
    if (up < 0)
        octahedral_fold(point);
    glm_vec3_normalize_to((vec3){point[0], up, point[1]}, direction);
}

/* Samples an equirectangular image of linear RGBA floats. */
#pragma once

#include "image/image.h"

#include <cglm/cglm.h>

/* Converts a decoded RGBA image to linear floats in place. `srgb` says whether it was decoded as colour. */
hm_status panorama_make_linear(const host *host, bool srgb, image *decoded);

/* Renders one face of a cube map. The faces are in the order +X, -X, +Y, -Y, +Z, -Z. */
hm_status panorama_cube_face(const host *host, const image *panorama, uint32_t face, uint32_t side,
                             image *out);

/* Samples the image bilinearly, wrapping in u. Negative values count as 0, and the result's alpha is 0. */
static inline void panorama_sample(const image *panorama, float u, float v, vec4 radiance) {
    int width = (int)panorama->width, height = (int)panorama->height;
    float x = u * (float)width + 0.5f, y = v * (float)height + 0.5f; /* offset by one, to stay positive */
    int right = (int)x, below = (int)y;
    const int columns[2] = {right > 0 ? right - 1 : width - 1, right < width ? right : 0};
    const int rows[2] = {MAX(below - 1, 0), MIN(below, height - 1)};
    const float across[2] = {1 - (x - (float)right), x - (float)right};
    const float down[2] = {1 - (y - (float)below), y - (float)below};
    vec4 *texels = panorama->pixels, sum = {0}, texel;
    for (int i = 0; i < 4; i++) {
        glm_vec4_maxv(texels[rows[i / 2] * width + columns[i % 2]], GLM_VEC4_ZERO, texel);
        glm_vec4_muladds(texel, across[i % 2] * down[i / 2], sum);
    }
    glm_vec4_mul(sum, (vec4){1, 1, 1, 0}, radiance);
}

/* These map a unit direction to its u and v, and back. */
static inline void panorama_point(const vec3 direction, vec2 point) {
    point[0] = 0.5f + atan2f(direction[2], direction[0]) / (2 * GLM_PIf);
    point[1] = acosf(glm_clamp(direction[1], -1, 1)) / GLM_PIf;
}

static inline void panorama_direction(float u, float v, vec3 direction) {
    float around = 2 * GLM_PIf * (u - 0.5f), down = GLM_PIf * v;
    glm_vec3_copy((vec3){sinf(down) * cosf(around), cosf(down), sinf(down) * sinf(around)}, direction);
}

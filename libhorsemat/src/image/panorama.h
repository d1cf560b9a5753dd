/* Samples an equirectangular image of linear RGBA floats. */
#pragma once

#include "image/image.h"

#include <cglm/cglm.h>

/* Turns an image that was decoded as colour, or as data with `srgb` false, into floats. */
hm_status panorama_make_linear(const host *host, bool srgb, image *decoded);

/* Renders one face of a cube map. The faces are in the order +X, -X, +Y, -Y, +Z, -Z. */
hm_status panorama_cube_face(const host *host, const image *panorama, uint32_t face, uint32_t side,
                             image *out);

/* These sample the image bilinearly. u wraps around, and negative light counts as none. */
void panorama_sample(const image *panorama, float u, float v, vec3 radiance);
void panorama_sample_direction(const image *panorama, const vec3 direction, vec3 radiance);

static inline void panorama_direction(float u, float v, vec3 direction) {
    float around = 2 * GLM_PIf * (u - 0.5f), down = GLM_PIf * v;
    glm_vec3_copy((vec3){sinf(down) * cosf(around), cosf(down), sinf(down) * sinf(around)}, direction);
}

#include "render/panorama.h"

void panorama_sample(const image *panorama, float u, float v, vec3 radiance) {
    int width = (int)panorama->width, height = (int)panorama->height;
    float x = u * (float)width + 0.5f, y = v * (float)height + 0.5f; /* one too high, to stay positive */
    int right = (int)x, below = (int)y;
    const int columns[2] = {right > 0 ? right - 1 : width - 1, right < width ? right : 0};
    const int rows[2] = {MAX(below - 1, 0), MIN(below, height - 1)};
    const float across[2] = {1 - (x - (float)right), x - (float)right};
    const float down[2] = {1 - (y - (float)below), y - (float)below};
    float sum[4] = {0};
    for (int i = 0; i < 4; i++) {
        const float *texel =
            (const float *)panorama->pixels + 4 * (size_t)(rows[i / 2] * width + columns[i % 2]);
        for (int c = 0; c < 4; c++)
            sum[c] += across[i % 2] * down[i / 2] * MAX(texel[c], 0);
    }
    glm_vec3_copy(sum, radiance);
}

void panorama_sample_direction(const image *panorama, const vec3 direction, vec3 radiance) {
    panorama_sample(panorama, 0.5f + atan2f(direction[2], direction[0]) / (2 * GLM_PIf),
                    acosf(glm_clamp(direction[1], -1, 1)) / GLM_PIf, radiance);
}

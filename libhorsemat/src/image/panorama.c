#include "image/panorama.h"

#include "core/srgb.h"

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

hm_status panorama_make_linear(const host *host, bool srgb, image *decoded) {
    if (decoded->type == HM_SAMPLE_F32)
        return HM_OK;
    size_t count = 4 * (size_t)decoded->width * decoded->height;
    float *floats = host_alloc_raw(host, count * sizeof *floats), bytes[UINT8_MAX + 1];
    if (!floats)
        return FAIL_MEMORY();
    for (size_t i = 0; i <= UINT8_MAX; i++)
        bytes[i] = srgb ? srgb_to_linear((float)i / UINT8_MAX) : (float)i / UINT8_MAX;
    for (size_t i = 0; i < count; i++)
        floats[i] = decoded->type == HM_SAMPLE_U8 ? bytes[((uint8_t *)decoded->pixels)[i]]
                                                  : (float)((uint16_t *)decoded->pixels)[i] / UINT16_MAX;
    image_free(host, decoded);
    decoded->pixels = floats;
    decoded->type = HM_SAMPLE_F32;
    return HM_OK;
}

hm_status panorama_cube_face(const host *host, const image *panorama, uint32_t face, uint32_t side,
                             image *out) {
    *out = (image){NULL, side, side, 4, HM_SAMPLE_F32};
    float *texel = out->pixels = host_alloc_raw(host, image_size(out));
    if (!texel)
        return FAIL_MEMORY();
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++, texel += 4) {
            float s = (2 * (float)x + 1) / (float)side - 1, t = (2 * (float)y + 1) / (float)side - 1;
            vec3 faces[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
            glm_vec3_normalize(faces[face]);
            panorama_sample_direction(panorama, faces[face], texel);
            texel[3] = 1;
        }
    }
    return HM_OK;
}

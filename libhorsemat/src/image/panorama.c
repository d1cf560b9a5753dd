#include "image/panorama.h"

#include "core/srgb.h"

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
            vec2 point;
            panorama_point(faces[face], point);
            panorama_sample(panorama, point[0], point[1], texel);
            texel[3] = 1;
        }
    }
    return HM_OK;
}

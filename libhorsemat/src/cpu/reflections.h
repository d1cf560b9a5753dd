/* Approximates the GGX lobe by a round lobe, and corrects the result for the key lights, as
   Library/Reflections.glsl does. */
#pragma once

#include "cpu/lanes.h"
#include "image/environment_atlas.h"

/* tools/fit_reflections.py fits these. */
#define LEAN_GRAZING 0.57f
#define LEAN_HEAD_ON 1.21f
#define LEAN_ROUGH 0.47f
#define WIDTH_GRAZING 0.13f
#define WIDTH_HEAD_ON 1.0f
#define MATTE 3.32f
#define MATTE_ROUGH 1.68f
#define MATTE_HEAD_ON (-1.38f)
#define CORE_RADIUS 0.23f
#define CORE_ALPHA 0.35f
#define DUSK 0.15f
#define LEAST_KEPT 0.12f
static const float TILE_SCALE[3] = {0.99f, 0.29f, 1.63f};

typedef struct true_lobe {
    vfloat3 n, view;
    vfloat n_dot_v, alpha, albedo;
} true_lobe;

/* Holds the results of hm_round_lobe, hm_matte_share and hm_tile_tail. */
typedef struct round_lobe {
    vfloat3 direction;
    vfloat alpha, matte, tail;
} round_lobe;

/* Follows hm_round_lobe and hm_matte_share. The caller fills in the tail. */
static ALWAYS_INLINE void find_round_lobe(const true_lobe *lobe, vfloat3 mirror, vfloat pixel_blur,
                                          round_lobe *out) {
    const vfloat alpha = lobe->alpha, n_dot_v = lobe->n_dot_v;
    const vfloat slope = mix(splat(LEAN_GRAZING), splat(LEAN_HEAD_ON), n_dot_v) + LEAN_ROUGH * alpha;
    const vfloat lean = (1 - alpha) * (1 + alpha * slope);
    const vfloat width = mix(splat(WIDTH_GRAZING), splat(WIDTH_HEAD_ON), n_dot_v);
    const vfloat narrowed = alpha * mix(width, splat(1), square(square(alpha)));
    out->direction = add_scaled(scale(lobe->n, 1 - lean), mirror, lean);
    out->alpha = at_most(vsqrt(square(narrowed) + pixel_blur), 1);
    out->matte = square(alpha) * (1 - alpha) * (MATTE + MATTE_ROUGH * alpha + MATTE_HEAD_ON * n_dot_v);
}

/* Follows hm_key_light for each key light, and returns their number. */
static size_t read_key_lights(const image *atlas, const float turn[2], key_light lights[MAX_KEY_LIGHTS]) {
    const key_light *stored = environment_key_lights(atlas);
    size_t count = 0;
    for (; count < MAX_KEY_LIGHTS && stored[count].radius > 0; count++) {
        const float *direction = stored[count].direction;
        lights[count] = stored[count];
        lights[count].direction[0] = turn[0] * direction[0] + turn[1] * direction[2];
        lights[count].direction[2] = turn[0] * direction[2] - turn[1] * direction[0];
    }
    return count;
}

/* Returns the reciprocal of hm_flattened_ggx. */
static ALWAYS_INLINE vfloat flattened_spread(vfloat alpha_squared, vfloat n_dot_h_squared, vfloat core) {
    return square(mix(splat(1), alpha_squared, n_dot_h_squared)) + square(core);
}

/* Follows hm_correct_key_lights. */
static ALWAYS_INLINE void correct_key_lights(const key_light *lights, size_t count, const true_lobe *lobe,
                                             const round_lobe *lookup, vfloat radiance[3]) {
    const vfloat3 axis = normalize(lookup->direction);
    const vfloat n_dot_v = lobe->n_dot_v, alpha = lobe->alpha;
    const vfloat true_scale = 0.5f * GLM_1_PIf * square(alpha) / lobe->albedo;
    const vfloat tile_scale =
        (1 - lookup->matte) * (glm_pow2(1 + PREFILTER_FADE) / (4 * GLM_PIf)) * lookup->tail *
        (TILE_SCALE[0] + lookup->alpha * (TILE_SCALE[1] + lookup->alpha * TILE_SCALE[2]));
    vfloat added[3] = {0}, removed[3] = {0};
    for (const key_light *light = lights; light != lights + count; light++) {
        const vfloat3 l = splat3(light->direction);
        const float dusk = DUSK * light->radius;
        const vfloat core = CORE_RADIUS * light->radius * light->radius + CORE_ALPHA * lookup->tail;
        const vfloat n_dot_l = dot(lobe->n, l), height = at_least(n_dot_l + dusk, 0);
        const vfloat masking = height * mix(2 * n_dot_v, splat(1), alpha) + n_dot_v * (alpha + dusk);
        const vfloat half_squared = square(n_dot_l + n_dot_v) / at_least(2 + 2 * dot(lobe->view, l), 1e-6f);
        const vfloat in_lobe = height / (masking * flattened_spread(square(alpha), half_squared, core));
        const vfloat cosine = at_least(dot(axis, l), 0);
        const vfloat in_tiles =
            tile_scale * square(cosine) /
            (square(cosine + PREFILTER_FADE) * flattened_spread(lookup->tail, 0.5f + 0.5f * cosine, core));
        const vfloat in_lookup = in_tiles + lookup->matte * GLM_1_PIf * at_least(n_dot_l, 0);
        for (size_t c = 0; c < 3; c++) {
            added[c] += light->power[c] * in_lobe;
            removed[c] += light->power[c] * in_lookup;
        }
    }
    for (size_t c = 0; c < 3; c++)
        radiance[c] = vmax(radiance[c] - removed[c], LEAST_KEPT * radiance[c]) + true_scale * added[c];
}

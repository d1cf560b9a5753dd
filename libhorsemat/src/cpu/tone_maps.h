/* Follows Library/ToneMaps.glsl, which names the sources. */
#pragma once

#include "cpu/lanes.h"

static ALWAYS_INLINE void transform_color(const float rows[3][3], vfloat color[3]) {
    const vfloat3 given = {color[0], color[1], color[2]};
    for (size_t c = 0; c < 3; c++)
        color[c] = dot(splat3(rows[c]), given);
}

static ALWAYS_INLINE void tone_map_neutral(vfloat color[3]) {
    const float f90 = 0.04f, ks = 0.8f - f90, kd = 0.15f;
    const vfloat x = at_most(vmin(vmin(color[0], color[1]), color[2]), 2 * f90);
    const vfloat offset = x - x * x * (1 / (4 * f90));
    const vfloat p = at_least(vmax(vmax(color[0], color[1]), color[2]) - offset, ks);
    const vfloat pn = 1 - (1 - ks) * (1 - ks) / (p + 1 - 2 * ks), ratio = pn / p,
                 kept = 1 / (kd * (p - pn) + 1);
    for (size_t c = 0; c < 3; c++)
        color[c] = mix(pn, (color[c] - offset) * ratio, kept);
}

static void tone_map_aces(vfloat color[3]) {
    static const float TO_ACES[3][3] = {
        {0.59719f, 0.35458f, 0.04823f}, {0.07600f, 0.90834f, 0.01566f}, {0.02840f, 0.13383f, 0.83777f}};
    static const float TO_SRGB[3][3] = {
        {1.60475f, -0.53108f, -0.07367f}, {-0.10208f, 1.10813f, -0.00605f}, {-0.00327f, -0.07276f, 1.07602f}};
    transform_color(TO_ACES, color);
    for (size_t c = 0; c < 3; c++) {
        const vfloat a = color[c];
        color[c] = (a * (a + 0.0245786f) - 0.000090537f) / (a * (0.983729f * a + 0.432951f) + 0.238081f);
    }
    transform_color(TO_SRGB, color);
    for (size_t c = 0; c < 3; c++)
        color[c] = clamp(color[c], 0, 1);
}

static void tone_map_agx(vfloat color[3]) {
    static const float INSET[3][3] = {{0.8424791f, 0.0784336f, 0.0792237f},
                                      {0.0423282f, 0.8784686f, 0.0791661f},
                                      {0.0423757f, 0.0784336f, 0.8791430f}};
    static const float OUTSET[3][3] = {{1.1968790f, -0.0980209f, -0.0990297f},
                                       {-0.0528969f, 1.1519031f, -0.0989612f},
                                       {-0.0529716f, -0.0980435f, 1.1510737f}};
    const float darkest_stop = -12.47393f, stops = 16.5f;
    transform_color(INSET, color);
    for (size_t c = 0; c < 3; c++) {
        const vfloat x = clamp((vlog2(at_least(color[c], 1e-10f)) - darkest_stop) / stops, 0, 1);
        color[c] =
            (((((15.5f * x - 40.14f) * x + 31.96f) * x - 6.868f) * x + 0.4298f) * x + 0.1191f) * x - 0.00232f;
    }
    transform_color(OUTSET, color);
    for (size_t c = 0; c < 3; c++)
        color[c] = vpow(clamp(color[c], 1e-6f, 1), splat(2.2f));
}

static ALWAYS_INLINE void tone_map(hm_tone_map name, vfloat color[3]) {
    if (name == HM_TONE_MAP_NEUTRAL)
        tone_map_neutral(color);
    else if (name == HM_TONE_MAP_ACES)
        tone_map_aces(color);
    else if (name == HM_TONE_MAP_AGX)
        tone_map_agx(color);
    else
        for (size_t c = 0; c < 3; c++)
            color[c] = name == HM_TONE_MAP_NONE ? at_most(color[c], 1) : color[c] / (1 + color[c]);
}

/* Encodes 0 to 1 with a polynomial in the fourth root, fitted to within a fiftieth of an 8-bit step. */
static ALWAYS_INLINE vfloat encode_srgb(vfloat c) {
    const vfloat r = vsqrt(vsqrt(c)), rr = r * r;
    const vfloat curve =
        (-0.06553827f + 0.20310355f * r) + rr * ((1.10442635f - 0.31549751f * r) + 0.07350587f * rr);
    return choose(c <= 0.0031308f, 12.92f * c, curve);
}

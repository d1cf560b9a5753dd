/* Applies a mesh's baked self-occlusion and interreflection to a block, as Library/Occlusion.glsl does. */
#pragma once

#include "cpu/lookups.h"

typedef struct occlusion {
    /* The occluded fractions of the cosine lobe and of the GGX lobe. */
    vfloat hidden[VECTORS], glossy_hidden[VECTORS];
    vfloat walls_open[VECTORS]; /* the fraction of the sky that the occluders see */
    float_lanes walls_sky[3];   /* the radiance of that part of the sky */
} occlusion;

/* Describes a part of the cosine lobe by its first moment and its fraction of the lobe. */
typedef struct moments {
    vfloat3 first;
    vfloat share;
} moments;

static ALWAYS_INLINE moments load_moments(block_plane *planes, size_t i) {
    return (moments){load3(planes, i), load(planes[3], i)};
}

/* Follows hm_open_sky, but leaves out the environment's intensity. */
static void read_open_sky(const cpu_lighting *lighting, const moments open[VECTORS], float_lanes out[3]) {
    const float narrow_tile = 4, irradiance_tile = 9;
    const image *atlas = lighting->environment;
    if (atlas->width == 1) {
        for (size_t c = 0; c < 3; c++)
            for (size_t i = 0; i < VECTORS; i++)
                out[c].vectors[i] = splat(image_get(atlas, c));
        return;
    }
    lookup wide, narrow;
    for (size_t i = 0; i < VECTORS; i++) {
        const tile_point point = octahedral_point(open[i].first, lighting->frame->environment_turn);
        set_tile_lookup(&wide, i, atlas, splat(irradiance_tile), point);
        set_tile_lookup(&narrow, i, atlas, splat(narrow_tile), point);
    }
    float_lanes focused[3];
    look_up(atlas, &wide, 3, out);
    look_up(atlas, &narrow, 3, focused);
    for (size_t i = 0; i < VECTORS; i++) {
        const vfloat length = vsqrt(dot(open[i].first, open[i].first));
        const vfloat focus = clamp(4 * (length / at_least(open[i].share, 1e-4f) - 2.0f / 3), 0, 1);
        for (size_t c = 0; c < 3; c++)
            out[c].vectors[i] = mix(out[c].vectors[i], focused[c].vectors[i], focus);
    }
}

/* Follows hm_hidden_share. */
static ALWAYS_INLINE vfloat hidden_share(moments hidden, vfloat3 n, vfloat3 view, vfloat alpha) {
    const vfloat3 offset =
        scale(add_scaled(scale(n, 2 * dot(n, view) - 2.0f / 3), view, splat(-1)), square(1 - alpha));
    const vfloat3 covariance = add_scaled(hidden.first, n, -2.0f / 3 * hidden.share);
    const vfloat share =
        clamp(hidden.share + 4 * dot(covariance, offset) + 14 * dot(covariance, n) * dot(offset, n), 0, 1);
    return mix(share * share * (3 - 2 * share), share, alpha);
}

/* Follows hm_occlude up to where it needs the albedo, and writes the radiance of the unoccluded sky to
   `sky`. */
static void read_occlusion(const cpu_lighting *lighting, block_plane *planes, const vfloat3 n[VECTORS],
                           const vfloat3 view[VECTORS], const float_lanes *roughness, occlusion *out,
                           float_lanes sky[3]) {
    moments open[VECTORS], walls[VECTORS];
    for (size_t i = 0; i < VECTORS; i++) {
        const vfloat is_front = at_least(load(planes[PLANE_FACING], i), 0);
        moments hidden = load_moments(planes + PLANE_HIDDEN, i);
        hidden = (moments){scale(hidden.first, is_front), hidden.share * is_front};
        open[i] =
            (moments){add_scaled(scale(n[i], splat(2.0f / 3)), hidden.first, splat(-1)), 1 - hidden.share};
        walls[i] = load_moments(planes + PLANE_WALLS, i);
        out->hidden[i] = hidden.share;
        out->glossy_hidden[i] = hidden_share(hidden, normalize(load3(planes + PLANE_NORMAL, i)), view[i],
                                             square(roughness->vectors[i]));
        out->walls_open[i] = clamp(walls[i].share / at_least(hidden.share, 1e-4f), 1e-3f, 1);
    }
    read_open_sky(lighting, open, sky);
    read_open_sky(lighting, walls, out->walls_sky);
}

/* Follows hm_wall_radiance and the rest of hm_occlude, for one channel. */
static ALWAYS_INLINE void occlude(const occlusion *occlusion, size_t i, size_t channel, vfloat albedo,
                                  vfloat *diffuse, vfloat *glossy) {
    const vfloat open = occlusion->walls_open[i];
    const vfloat walls = albedo * open * occlusion->walls_sky[channel].vectors[i] / (1 - albedo * (1 - open));
    *diffuse = mix(*diffuse, walls, occlusion->hidden[i]);
    *glossy = mix(*glossy, walls, occlusion->glossy_hidden[i]);
}

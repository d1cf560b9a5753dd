/* Samples the prefiltered environment and the BRDF table for a block, as Library/Environment.glsl and
   hm_brdf_lookup do. */
#pragma once

#include "cpu/kernels.h"
#include "cpu/lanes.h"

/* Holds, for each lane, a bilinear sampling position in a table of RGBA floats. */
typedef struct lookup {
    int_lanes texel; /* the index of the top left texel of the four */
    float_lanes right, down;
} lookup;

typedef struct tile_point {
    vfloat x, y; /* from 0 to 1 */
} tile_point;

/* Sets one vector of a lookup to a point in a square region of the table, whose outer texels are `span`
   apart. */
static ALWAYS_INLINE void set_lookup(lookup *at, size_t i, const image *table, tile_point corner, vfloat span,
                                     tile_point point) {
    vfloat x = span * clamp(point.x, 0, 1), column = vmin(to_float(to_int(x)), span - 1);
    vfloat y = span * clamp(point.y, 0, 1), row = vmin(to_float(to_int(y)), span - 1);
    at->texel.vectors[i] = to_int((corner.y + row) * (float)table->width + corner.x + column);
    at->right.vectors[i] = x - column;
    at->down.vectors[i] = y - row;
}

/* Follows hm_octahedral. */
static ALWAYS_INLINE tile_point octahedral_point(vfloat3 d, const float turn[2]) {
    vfloat x = turn[0] * d.x - turn[1] * d.z, z = turn[1] * d.x + turn[0] * d.z;
    vfloat inverse = 1 / at_least(vabs(x) + vabs(d.y) + vabs(z), 1e-20f);
    x *= inverse;
    z *= inverse;
    vfloat folded_x = choose(x < 0, vabs(z) - 1, 1 - vabs(z)),
           folded_z = choose(z < 0, vabs(x) - 1, 1 - vabs(x));
    return (tile_point){0.5f + 0.5f * choose(d.y < 0, folded_x, x),
                        0.5f + 0.5f * choose(d.y < 0, folded_z, z)};
}

/* Follows hm_read_tile. */
static ALWAYS_INLINE void set_tile_lookup(lookup *at, size_t i, const image *atlas, vfloat tile,
                                          tile_point point) {
    vfloat span = choose(tile < 1.5f, 512 - 256 * tile, choose(tile < 2.5f, splat(128), splat(64)));
    vfloat row = to_float(-(tile > 6.5f));
    tile_point corner = {choose(tile < 2.5f, 1024 - 2 * span + tile, 513 + 65 * (tile - 3 - 4 * row)),
                         choose(tile < 2.5f, splat(0), 257 + 65 * row)};
    set_lookup(at, i, atlas, corner, span, point);
}

/* Prefetches the texels of each quad's first corner, which the other three corners mostly share. */
static ALWAYS_INLINE void prefetch_texels(const image *table, const lookup *at) {
    for (size_t lane = 0; lane < BLOCK_QUADS; lane++) {
        const float_texel *upper = (const float_texel *)table->pixels + at->texel.lanes[lane];
        PREFETCH(upper);
        PREFETCH(upper + table->width);
    }
}

static ALWAYS_INLINE float_texel filter_lane(const image table, const lookup *at, size_t lane) {
    const float_texel *upper = (const float_texel *)table.pixels + at->texel.lanes[lane];
    const float_texel *lower = upper + table.width;
#if LANES >= 8 /* both columns fit in one register */
    typedef float texel_pair UNALIGNED_VECTOR(32);
    const texel_pair top = *(const texel_pair *)upper;
    const texel_pair both = top + (*(const texel_pair *)lower - top) * at->down.lanes[lane];
    const float_texel left = {both[0], both[1], both[2], both[3]},
                      right = {both[4], both[5], both[6], both[7]};
#else
    const float_texel left = upper[0] + (lower[0] - upper[0]) * at->down.lanes[lane];
    const float_texel right = upper[1] + (lower[1] - upper[1]) * at->down.lanes[lane];
#endif
    return left + (right - left) * at->right.lanes[lane];
}

/* Stores the texels of four lanes, channel by channel. */
static ALWAYS_INLINE void scatter(float_texel texels[4], size_t lane, size_t channels, float_lanes *out) {
    transpose(texels);
    for (size_t c = 0; c < channels; c++)
        memcpy(&out[c].lanes[lane], &texels[c], sizeof(float_texel));
}

static ALWAYS_INLINE void look_up(const image *table, const lookup *at, size_t channels, float_lanes *out) {
    const image fixed = *table; /* a local copy, which the stores below cannot alias */
    for (size_t lane = 0; lane < BLOCK_LANES; lane += 4) {
        float_texel texels[4];
        for (size_t i = 0; i < 4; i++)
            texels[i] = filter_lane(fixed, at, lane + i);
        scatter(texels, lane, channels, out);
    }
}

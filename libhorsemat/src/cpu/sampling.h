/* Samples a map with trilinear filtering for a block, as a GPU does.

   The work is done in stages: all the addresses, then all the fetches, then the arithmetic. That keeps many
   loads in flight at once. Maps with the same size and UV mapping share the first stage. */
#pragma once

#include "cpu/lanes.h"
#include "cpu/material.h"

enum { TAPS = 4 };

/* Holds the texels under a block's lanes in two neighbouring levels of a map. */
typedef struct footprint {
    struct footprint_level {
        int_lanes level;        /* the mip level of each quad */
        int_lanes texels[TAPS]; /* left to right, and then the next row */
        float_lanes right, down;
    } levels[2];
    vfloat blend[CORNER_VECTORS]; /* the weight of the second level */
    vint is_nearest[CORNER_VECTORS];
    size_t level_count;             /* 1 if no quad needs the second */
    const cpu_placement *placement; /* NULL until it is first filled */
} footprint;

/* Maps a coordinate into the range 0 to 1 by a wrap mode. */
static ALWAYS_INLINE vfloat wrap_coordinate(vfloat at, hm_wrap wrap) {
    if (wrap == HM_WRAP_REPEAT)
        return fract(at);
    return wrap == HM_WRAP_MIRROR ? 1 - vabs(2 * fract(0.5f * at) - 1) : clamp(at, 0, 1);
}

/* Finds the two texels on either side of a wrapped coordinate, and returns the second one's weight. */
static ALWAYS_INLINE vfloat find_neighbours(vfloat at, vint size, hm_wrap wrap, vint is_nearest,
                                            vint pair[2]) {
    vfloat shifted = at * to_float(size) + 0.5f;
    vint second = to_int(shifted), is_before = second == 0, is_after = second == size;
    vfloat weight = shifted - to_float(second);
    pair[0] = second - 1 + (wrap == HM_WRAP_REPEAT ? size & is_before : -is_before);
    pair[1] = second - (wrap == HM_WRAP_REPEAT ? size & is_after : -is_after);
    return choose(is_nearest, to_float(-(weight >= 0.5f)), weight);
}

static ALWAYS_INLINE vint level_size(uint32_t size, vint level) {
    vint shrunk = (int32_t)size >> level;
    return shrunk - (shrunk == 0);
}

static void choose_levels(footprint *area, const vfloat u[VECTORS], const vfloat v[VECTORS]) {
    const cpu_placement *placement = area->placement;
    const float width = (float)placement->width, height = (float)placement->height;
    const float last = (float)(placement->levels - 1);
    area->level_count = 1;
    for (size_t i = 0; i < CORNER_VECTORS; i++) {
        vfloat longest = vmax(square(derivative_x(u, i) * width) + square(derivative_x(v, i) * height),
                              square(derivative_y(u, i) * width) + square(derivative_y(v, i) * height));
        vfloat detail = at_most(0.5f * vlog2(clamp(longest, 1, 1e30f)), last), finer = vfloor(detail);
        area->levels[0].level.vectors[i] = to_int(finer);
        area->levels[1].level.vectors[i] = to_int(at_most(finer + 1, last));
        area->blend[i] = detail - finer;
        area->is_nearest[i] = (longest <= 1) & -(placement->filter == HM_FILTER_NEAREST);
        if (any(area->blend[i] > 0))
            area->level_count = 2;
    }
}

/* Fills a footprint, unless it already has this placement. Reset its placement whenever the UVs change. */
static void find_footprint(footprint *area, const cpu_placement *placement, block_plane given[2]) {
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is wanted */
    if (area->placement && memcmp(area->placement, placement, sizeof *placement) == 0)
        return;
    area->placement = placement;
    vfloat u[VECTORS], v[VECTORS];
    for (size_t i = 0; i < VECTORS; i++) {
        u[i] = load(given[0], i) * placement->u[0] + load(given[1], i) * placement->u[1] + placement->u[2];
        v[i] = load(given[0], i) * placement->v[0] + load(given[1], i) * placement->v[1] + placement->v[2];
    }
    choose_levels(area, u, v);
    for (size_t i = 0; i < VECTORS; i++) {
        const size_t quads = i % CORNER_VECTORS;
        const vfloat s = wrap_coordinate(u[i], placement->wrap[0]),
                     t = wrap_coordinate(v[i], placement->wrap[1]);
        for (struct footprint_level *at = area->levels; at != area->levels + area->level_count; at++) {
            const vint width = level_size(placement->width, at->level.vectors[quads]);
            const vint height = level_size(placement->height, at->level.vectors[quads]);
            vint columns[2], rows[2];
            at->right.vectors[i] =
                find_neighbours(s, width, placement->wrap[0], area->is_nearest[quads], columns);
            at->down.vectors[i] =
                find_neighbours(t, height, placement->wrap[1], area->is_nearest[quads], rows);
            for (size_t tap = 0; tap < TAPS; tap++)
                at->texels[tap].vectors[i] = rows[tap / 2] * width + columns[tap % 2];
        }
    }
}

static ALWAYS_INLINE void fetch_sized(const mips *mips, const struct footprint_level *at, size_t texel_size,
                                      size_t offset, int_lanes words[TAPS]) {
    for (size_t quad = 0; quad < BLOCK_QUADS; quad++) {
        const uint8_t *texels = (const uint8_t *)mips->levels[at->level.lanes[quad]].pixels + offset;
        for (size_t lane = quad; lane < BLOCK_LANES; lane += BLOCK_QUADS) {
            for (size_t tap = 0; tap < TAPS; tap++) {
                int32_t word = 0;
                memcpy(&word, texels + at->texels[tap].lanes[lane] * texel_size,
                       MIN(texel_size, sizeof word));
                words[tap].lanes[lane] = word;
            }
        }
    }
}

/* Fetches up to four bytes of each texel, from `offset` within it. */
static void fetch(const mips *mips, const struct footprint_level *at, size_t offset, int_lanes words[TAPS]) {
    switch (mips->levels[0].channels * image_sample_size(mips->levels[0].type)) {
    case 1:
        fetch_sized(mips, at, 1, offset, words);
        break;
    case 2:
        fetch_sized(mips, at, 2, offset, words);
        break;
    case 4:
        fetch_sized(mips, at, 4, offset, words);
        break;
    case 8:
        fetch_sized(mips, at, 8, offset, words);
        break;
    default:
        fetch_sized(mips, at, 16, offset, words);
    }
}

/* Decodes sRGB with a fitted polynomial, which is within a twentieth of an 8-bit step. */
static ALWAYS_INLINE vfloat decode_srgb(vfloat c) {
    vfloat curve = 0.52872909f + c * (0.63970060f + c * (-0.27382538f + c * 0.07291673f));
    return choose(c > 0.04045f, 0.00096382f + c * (0.03151515f + c * curve), c * (1 / 12.92f));
}

/* Filters one channel of one mip level. The channel starts at bit `shift` of each word. */
static void filter_channel(const int_lanes words[TAPS], const struct footprint_level *at, hm_sample_type type,
                           int shift, bool is_srgb, vfloat out[VECTORS]) {
    const int32_t largest = type == HM_SAMPLE_U8 ? UINT8_MAX : UINT16_MAX;
    for (size_t i = 0; i < VECTORS; i++) {
        vfloat taps[TAPS];
        for (size_t tap = 0; tap < TAPS; tap++) {
            const vint word = words[tap].vectors[i];
            taps[tap] = type == HM_SAMPLE_F32 ? (vfloat)word
                                              : to_float(word >> shift & largest) * (1 / (float)largest);
            if (is_srgb)
                taps[tap] = decode_srgb(taps[tap]);
        }
        const vfloat right = at->right.vectors[i];
        out[i] = mix(mix(taps[0], taps[1], right), mix(taps[2], taps[3], right), at->down.vectors[i]);
    }
}

/* Samples `count` channels from `first`. The map must have them. */
static void sample_channels(const cpu_input *input, const footprint *area, size_t first, size_t count,
                            float_lanes *out) {
    const hm_sample_type type = input->mips->levels[0].type;
    for (size_t level = 0; level < area->level_count; level++) {
        int_lanes words[TAPS];
        for (size_t c = 0; c < count; c++) {
            const size_t offset = (first + c) * image_sample_size(type), in_word = offset % sizeof(int32_t);
            if (c == 0 || in_word == 0)
                fetch(input->mips, &area->levels[level], offset - in_word, words);
            vfloat coarser[VECTORS];
            filter_channel(words, &area->levels[level], type, 8 * (int)in_word,
                           input->is_srgb && first + c < 3, level ? coarser : out[c].vectors);
            for (size_t i = 0; level && i < VECTORS; i++)
                out[c].vectors[i] = mix(out[c].vectors[i], coarser[i], area->blend[i % CORNER_VECTORS]);
        }
    }
}

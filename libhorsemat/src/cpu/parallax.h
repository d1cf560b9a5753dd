/* Applies a height map to a block. Most downloaded texture sets have one. */
#pragma once

#include "cpu/surface.h"

/* Writes `from` + `path` * `amount` to `moved`, and makes the reader use that as one UV set. */
static void move_uvs(surface_reader *reader, size_t set, block_plane from[2], const float_lanes path[2],
                     float amount, block_plane moved[2]) {
    for (size_t c = 0; c < 2; c++)
        for (size_t i = 0; i < VECTORS; i++)
            store(moved[c], i, load(from[c], i) + path[c].vectors[i] * amount);
    use_uvs(reader, set, moved);
}

/* Computes the UV offset from the top of the height field to its bottom, along the view ray. */
static void find_path(const surface_reader *reader, const vfloat3 view[VECTORS], float_lanes path[2]) {
    static const float AXES[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < VECTORS; i++) {
        vfloat along[3];
        for (size_t c = 0; c < 3; c++)
            along[c] = dot(view[i], world_from_tangent(reader->planes, i, splat3(AXES[c])));
        const vfloat reach = reader->material->inputs[INPUT_HEIGHT_SCALE].value[0] / at_least(along[2], 0.2f);
        path[0].vectors[i] = -along[0] * reach;
        path[1].vectors[i] = along[1] * reach;
    }
}

/* Follows hm_apply_parallax, but stops once every lane's ray has hit the height field. The reader then uses
   `moved`. */
static void apply_parallax(surface_reader *reader, const vfloat3 view[VECTORS], block_plane moved[2]) {
    const int steps = 20;
    float_lanes path[2], height, hit_depth, last_gap;
    find_path(reader, view, path);
    fill(&hit_depth, -1);
    fill(&last_gap, 0);
    vint is_marching = splat(0) == 0;
    for (int step = 0; step <= steps && any(is_marching); step++) {
        const float depth = (float)step / (float)steps;
        move_uvs(reader, 0, reader->planes + PLANE_UV, path, depth, moved);
        read_clamped(reader, INPUT_HEIGHT, &height);
        is_marching = (vint){0};
        for (size_t i = 0; i < VECTORS; i++) {
            const vfloat gap = 1 - height.vectors[i] - depth, before = hit_depth.vectors[i];
            const vfloat met = depth + gap / at_least(last_gap.vectors[i] - gap, 1e-6f) / (float)steps;
            hit_depth.vectors[i] = choose((before < 0) & (gap <= 1e-6f), at_least(met, 0), before);
            last_gap.vectors[i] = gap;
            is_marching |= hit_depth.vectors[i] < 0;
        }
    }
    for (size_t c = 0; c < 2; c++)
        for (size_t i = 0; i < VECTORS; i++)
            path[c].vectors[i] *= at_least(hit_depth.vectors[i], 0);
    move_uvs(reader, 0, reader->planes + PLANE_UV, path, 1, moved);
}

/* Follows `bumped` in PBR.matershader, which derives normals from the height map if there is no normal
   map. */
static void apply_bumps(surface_reader *reader, float_lanes normal[3]) {
    const cpu_input *inputs = reader->material->inputs;
    if (!inputs[INPUT_HEIGHT].mips || inputs[INPUT_NORMAL].mips)
        return;
    const size_t set = inputs[INPUT_HEIGHT].placement.uv_set;
    block_plane *center = reader->uv_sets[set], moved[2];
    for (size_t axis = 0; axis < 2; axis++) {
        float_lanes along, reach[2], heights[2];
        memcpy(&along, center[axis], sizeof along);
        fill(&reach[1 - axis], 0);
        for (size_t i = 0; i < VECTORS; i++)
            reach[axis].vectors[i] = at_least(
                0.5f * (vabs(derivative_x(along.vectors, i)) + vabs(derivative_y(along.vectors, i))), 5e-4f);
        for (size_t side = 0; side < 2; side++) { /* v runs down the image, so its sides are swapped */
            move_uvs(reader, set, center, reach, side == axis ? -1 : 1, moved);
            read_input(reader, INPUT_HEIGHT, 1, &heights[side]);
        }
        for (size_t i = 0; i < VECTORS; i++)
            normal[axis].vectors[i] += normal[2].vectors[i] * inputs[INPUT_HEIGHT_SCALE].value[0] *
                                       (heights[0].vectors[i] - heights[1].vectors[i]) /
                                       (2 * reach[axis].vectors[i]);
    }
    use_uvs(reader, set, center);
}

/* Reads a material's inputs for a block, as the Surface block of PBR does through Library/Maps.glsl. */
#pragma once

#include "cpu/sampling.h"

typedef struct surface {
    float_lanes albedo[4] /* with opacity in alpha */, metallic, roughness, normal[3], ao;
    float_lanes ior, specular, specular_color[3], emissive[3], emissive_strength;
} surface;

typedef struct surface_reader {
    const cpu_material *material;
    block_plane *planes;
    block_plane *uv_sets[2];
    footprint footprint;
} surface_reader;

static void use_uvs(surface_reader *reader, size_t set, block_plane uvs[2]) {
    reader->uv_sets[set] = uvs;
    reader->footprint.placement = NULL;
}

static void fill(float_lanes *plane, float value) {
    for (size_t i = 0; i < VECTORS; i++)
        plane->vectors[i] = splat(value);
}

/* Samples a map into `count` planes. A single channel is replicated as a grey, with an alpha of 1. */
static void sample_map(surface_reader *reader, const cpu_input *input, size_t count, float_lanes *out) {
    const bool is_grey = input->mips->levels[0].channels == 1, is_single = is_grey || input->channel >= 0;
    find_footprint(&reader->footprint, &input->placement, reader->uv_sets[input->placement.uv_set]);
    if (is_grey && input->channel == 3)
        fill(out, 1);
    else
        sample_channels(input, &reader->footprint, is_grey ? 0 : (size_t)MAX(input->channel, 0),
                        is_single ? 1 : count, out);
    for (size_t c = 1; is_single && c < count; c++)
        out[c] = out[0];
    if (is_single && count == 4)
        fill(&out[3], 1);
}

/* Follows hm_as_number and hm_as_color, and applies the factor. */
static void read_input(surface_reader *reader, cpu_input_name name, size_t count, float_lanes *out) {
    const cpu_input *input = &reader->material->inputs[name];
    if (!input->mips) {
        for (size_t c = 0; c < count; c++)
            fill(&out[c], input->value[c]);
        return;
    }
    sample_map(reader, input, count, out);
    for (size_t c = 0; c < count; c++) {
        for (size_t i = 0; i < VECTORS; i++) {
            vfloat texel = input->is_inverted && c < 3 ? 1 - out[c].vectors[i] : out[c].vectors[i];
            out[c].vectors[i] =
                name == INPUT_AO ? 1 + input->value[c] * (texel - 1) : input->value[c] * texel;
        }
    }
}

/* Follows hm_as_normal and hm_or_flat. The result is not of unit length. */
static void read_normal(surface_reader *reader, float_lanes out[3]) {
    const cpu_input *input = &reader->material->inputs[INPUT_NORMAL];
    if (!input->mips) {
        read_input(reader, INPUT_NORMAL, 3, out);
        if (glm_vec3_norm2((float *)input->value) == 0)
            fill(&out[2], 1);
        return;
    }
    sample_map(reader, input, 3, out);
    const float *turn = input->normal_matrix, sign = input->is_inverted ? -1 : 1;
    for (size_t i = 0; i < VECTORS; i++) {
        vfloat x = sign * (2 * out[0].vectors[i] - 1), y = sign * (2 * out[1].vectors[i] - 1);
        vfloat z = choose(out[2].vectors[i] == 0, vsqrt(at_least(1 - x * x - y * y, 0)),
                          sign * (2 * out[2].vectors[i] - 1));
        out[0].vectors[i] = turn[0] * x + turn[2] * y;
        out[1].vectors[i] = turn[1] * x + turn[3] * y;
        out[2].vectors[i] = at_least(z, 1e-3f);
    }
}

static void read_clamped(surface_reader *reader, cpu_input_name name, float_lanes *out) {
    read_input(reader, name, 1, out);
    for (size_t i = 0; i < VECTORS; i++)
        out->vectors[i] = clamp(out->vectors[i], 0, 1);
}

static void read_albedo(surface_reader *reader, float_lanes out[4]) {
    const size_t channels = reader->material->is_blended ? 4 : 3;
    fill(&out[3], 1);
    read_input(reader, INPUT_ALBEDO, channels, out);
    for (size_t c = 0; c < channels; c++)
        for (size_t i = 0; i < VECTORS; i++)
            out[c].vectors[i] = at_least(out[c].vectors[i] * load(reader->planes[PLANE_COLOR + c], i), 0);
    if (!reader->material->is_blended)
        return;
    float_lanes opacity;
    read_input(reader, INPUT_OPACITY, 1, &opacity);
    for (size_t i = 0; i < VECTORS; i++)
        out[3].vectors[i] *= opacity.vectors[i];
}

/* Reads the inputs of PBR's base model other than the albedo. */
static void read_base_model(surface_reader *reader, surface *surface) {
    read_normal(reader, surface->normal);
    read_clamped(reader, INPUT_METALLIC, &surface->metallic);
    read_clamped(reader, INPUT_ROUGHNESS, &surface->roughness);
    read_clamped(reader, INPUT_AO, &surface->ao);
    read_clamped(reader, INPUT_SPECULAR, &surface->specular);
    read_input(reader, INPUT_IOR, 1, &surface->ior);
    read_input(reader, INPUT_SPECULAR_COLOR, 3, surface->specular_color);
    read_input(reader, INPUT_EMISSIVE, 3, surface->emissive);
    read_input(reader, INPUT_EMISSIVE_STRENGTH, 1, &surface->emissive_strength);
}

/* Follows hm_world_from_tangent. */
static ALWAYS_INLINE vfloat3 world_from_tangent(block_plane *planes, size_t i, vfloat3 given) {
    const vfloat3 normal = load3(planes + PLANE_NORMAL, i), tangent = load3(planes + PLANE_TANGENT, i);
    const vint is_mirrored = load(planes[PLANE_TANGENT + 3], i) < 0;
    vfloat3 sum = add_scaled(scale(normal, given.z), tangent, given.x);
    sum = add_scaled(sum, cross(normal, tangent), choose(is_mirrored, -given.y, given.y));
    return scale(normalize(sum), load(planes[PLANE_FACING], i));
}

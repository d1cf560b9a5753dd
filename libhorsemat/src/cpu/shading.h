/* Lights a block, as Library/Shading.glsl does for a material with no layers. The lobe is isotropic, so it
   needs no tangent frame.

   Long chains of square roots and divisions are split over several loops, so that the processor can overlap
   the work of different vectors. */
#pragma once

#include "cpu/lookups.h"
#include "cpu/occlusion.h"
#include "cpu/parallax.h"
#include "cpu/reflections.h"
#include "raster/shadow_map.h"

#define MIN_ALPHA (0.045f * 0.045f)

typedef struct shading {
    const cpu_material *material;
    const cpu_lighting *lighting;
    block_plane *planes, *shadows;
    const occlusion *occlusion; /* or NULL */
    surface surface;
    vfloat3 n[VECTORS], view[VECTORS];
    vfloat n_dot_v[VECTORS], mirror[3][VECTORS];
    float_lanes shares[2], irradiance[3], radiance[3];
} shading;

/* Holds the results of hm_split_base_energy, for each of red, green and blue. */
typedef struct energy {
    vfloat f0[3], f90, scattered[3], entering[3];
} energy;

static void find_view(shading *shading) {
    const vfloat3 eye = splat3(shading->lighting->frame->camera_position);
    for (size_t i = 0; i < VECTORS; i++)
        shading->view[i] = normalize(add_scaled(eye, load3(shading->planes + PLANE_POSITION, i), splat(-1)));
}

static bool has_flat_normal(const cpu_material *material) {
    const cpu_input *normal = &material->inputs[INPUT_NORMAL];
    return !normal->mips && !material->inputs[INPUT_HEIGHT].mips && normal->value[0] == 0 &&
           normal->value[1] == 0 && normal->value[2] >= 0;
}

/* Follows hm_visible_normal, and computes the mirror direction. */
static void find_directions(shading *shading) {
    const float_lanes *given = shading->surface.normal;
    block_plane *planes = shading->planes;
    /* If the normal is flat, the tangents need not be loaded. */
    const bool is_flat = has_flat_normal(shading->material);
    for (size_t i = 0; i < VECTORS; i++) {
        const vfloat3 local = {given[0].vectors[i], given[1].vectors[i], given[2].vectors[i]};
        shading->n[i] = is_flat
                            ? scale(normalize(load3(planes + PLANE_NORMAL, i)), load(planes[PLANE_FACING], i))
                            : world_from_tangent(planes, i, local);
    }
    for (size_t i = 0; i < VECTORS; i++) {
        const vfloat3 n = shading->n[i], view = shading->view[i];
        const vfloat below_horizon = 1e-3f - dot(n, view);
        if (any(below_horizon > 0))
            shading->n[i] = choose3(below_horizon > 0, normalize(add_scaled(n, view, below_horizon)), n);
    }
    for (size_t i = 0; i < VECTORS; i++) {
        const vfloat3 n = shading->n[i], view = shading->view[i];
        const vfloat3 mirror = add_scaled(scale(n, 2 * dot(n, view)), view, splat(-1));
        shading->n_dot_v[i] = clamp(dot(n, view), 1e-4f, 1);
        shading->mirror[0][i] = mirror.x;
        shading->mirror[1][i] = mirror.y;
        shading->mirror[2][i] = mirror.z;
    }
}

static void read_brdf_table(shading *shading) {
    const image *table = shading->lighting->brdf_table;
    lookup at;
    for (size_t i = 0; i < VECTORS; i++)
        set_lookup(&at, i, table, (tile_point){splat(0), splat(0)}, splat((float)table->width - 1),
                   (tile_point){vsqrt(shading->n_dot_v[i]), shading->surface.roughness.vectors[i]});
    look_up(table, &at, 2, shading->shares);
}

static ALWAYS_INLINE true_lobe base_lobe(const shading *shading, size_t i) {
    return (true_lobe){shading->n[i], shading->view[i], shading->n_dot_v[i],
                       square(shading->surface.roughness.vectors[i]),
                       shading->shares[0].vectors[i] + shading->shares[1].vectors[i]};
}

/* Follows hm_reflection, up to its lookups. */
static ALWAYS_INLINE void find_reflection(const shading *shading, size_t i, round_lobe *out) {
    vfloat spread = splat(0);
    for (size_t c = 0; c < 3; c++)
        spread += square(derivative_x(shading->mirror[c], i)) + square(derivative_y(shading->mirror[c], i));
    const vfloat3 mirror = {shading->mirror[0][i], shading->mirror[1][i], shading->mirror[2][i]};
    const true_lobe lobe = base_lobe(shading, i);
    find_round_lobe(&lobe, mirror, at_most(0.005f * spread, 0.01f), out);
}

/* Follows the rest of hm_reflection. */
static void finish_reflections(shading *shading, const round_lobe lookups[VECTORS]) {
    const cpu_lighting *lighting = shading->lighting;
    key_light lights[MAX_KEY_LIGHTS];
    const size_t count = read_key_lights(lighting->environment, lighting->frame->environment_turn, lights);
    for (size_t i = 0; i < VECTORS; i++) {
        const true_lobe lobe = base_lobe(shading, i);
        vfloat radiance[3];
        for (size_t c = 0; c < 3; c++)
            radiance[c] =
                mix(shading->radiance[c].vectors[i], shading->irradiance[c].vectors[i], lookups[i].matte);
        if (count)
            correct_key_lights(lights, count, &lobe, &lookups[i], radiance);
        for (size_t c = 0; c < 3; c++)
            shading->radiance[c].vectors[i] = radiance[c];
    }
}

/* Follows hm_irradiance, hm_radiance and hm_tile_tail, but leaves out the environment's intensity. */
static void read_environment(shading *shading) {
    const float roughest_tile = 8, irradiance_tile = 9, *turn = shading->lighting->frame->environment_turn;
    const image *atlas = shading->lighting->environment;
    if (atlas->width == 1) {
        for (size_t c = 0; c < 3; c++) {
            fill(&shading->irradiance[c], image_get(atlas, c));
            fill(&shading->radiance[c], image_get(atlas, c));
        }
        return;
    }
    lookup diffuse, glossy[2];
    float_lanes blend;
    round_lobe lookups[VECTORS];
    tile_point points[VECTORS];
    for (size_t i = 0; i < VECTORS; i++)
        points[i] = octahedral_point(shading->n[i], turn);
    for (size_t i = 0; i < VECTORS; i++)
        set_tile_lookup(&diffuse, i, atlas, splat(irradiance_tile), points[i]);
    prefetch_texels(atlas, &diffuse);
    for (size_t i = 0; i < VECTORS; i++)
        find_reflection(shading, i, &lookups[i]);
    for (size_t i = 0; i < VECTORS; i++)
        points[i] = octahedral_point(lookups[i].direction, turn);
    for (size_t i = 0; i < VECTORS; i++) {
        const vfloat level = roughest_tile * vsqrt(lookups[i].alpha);
        const vfloat tile = at_most(to_float(to_int(level)), roughest_tile - 1);
        const vfloat sharper = square(tile / roughest_tile), rougher = square((tile + 1) / roughest_tile);
        set_tile_lookup(&glossy[0], i, atlas, tile, points[i]);
        set_tile_lookup(&glossy[1], i, atlas, tile + 1, points[i]);
        blend.vectors[i] = (level * level - tile * tile) / (2 * tile + 1);
        lookups[i].tail = lookups[i].alpha * (sharper + rougher) - sharper * rougher;
    }
    prefetch_texels(atlas, &glossy[0]);
    prefetch_texels(atlas, &glossy[1]);
    look_up(atlas, &diffuse, 3, shading->irradiance);
    float_lanes rougher[3];
    look_up(atlas, &glossy[0], 3, shading->radiance);
    look_up(atlas, &glossy[1], 3, rougher);
    for (size_t c = 0; c < 3; c++)
        for (size_t i = 0; i < VECTORS; i++)
            shading->radiance[c].vectors[i] =
                mix(shading->radiance[c].vectors[i], rougher[c].vectors[i], blend.vectors[i]);
    finish_reflections(shading, lookups);
}

/* Follows hm_multiple_scattering. */
static ALWAYS_INLINE vfloat multiple_scattering(vfloat f0, vfloat f90, const vfloat shares[2]) {
    vfloat lost = (f0 + (f90 - f0) * (1.0f / 21)) * at_least(1 - shares[0] - shares[1], 0);
    return (f0 * shares[0] + f90 * shares[1]) * lost / (1 - lost);
}

/* Follows hm_split_base_energy. */
static ALWAYS_INLINE energy split_energy(const surface *surface, size_t i, const vfloat shares[2]) {
    const vfloat metallic = surface->metallic.vectors[i], specular = surface->specular.vectors[i];
    const vfloat head_on = square((surface->ior.vectors[i] - 1) / (surface->ior.vectors[i] + 1));
    energy split;
    vfloat reflected = splat(-INFINITY);
    for (size_t c = 0; c < 3; c++) {
        vfloat dielectric = at_most(head_on * surface->specular_color[c].vectors[i], 1) * specular;
        vfloat metal = at_most(surface->albedo[c].vectors[i], 1);
        vfloat scattered = multiple_scattering(dielectric, specular, shares);
        reflected = vmax(reflected, dielectric * shares[0] + specular * shares[1] + scattered);
        split.f0[c] = mix(dielectric, metal, metallic);
        split.scattered[c] = mix(scattered, multiple_scattering(metal, splat(1), shares), metallic);
    }
    split.f90 = mix(specular, splat(1), metallic);
    for (size_t c = 0; c < 3; c++)
        split.entering[c] = surface->albedo[c].vectors[i] * (1 - metallic) * at_least(1 - reflected, 0);
    return split;
}

/* Follows hm_light_at, but leaves out the light's colour. */
static ALWAYS_INLINE vfloat incoming_light(const light_block *light, vfloat3 position, vfloat3 *toward) {
    *toward = splat3(light->position);
    if (light->position[3] == 0)
        return splat(1);
    const vfloat3 offset = add_scaled(*toward, position, splat(-1));
    const vfloat squared = at_least(dot(offset, offset), 1e-12f), reach = vsqrt(squared);
    *toward = scale(offset, 1 / reach);
    vfloat window = clamp(1 - square(squared * light->color[3] * light->color[3]), 0, 1);
    vfloat cone = clamp(dot(splat3(light->axis), *toward) + light->axis[3], 0, 1);
    return window * cone * cone /
           (light->attenuation[0] + light->attenuation[1] * reach + light->attenuation[2] * squared);
}

/* Follows hm_specular_term. A cross product keeps the precision that 1 - (n.h)^2 loses in a highlight. */
static ALWAYS_INLINE vfloat specular_term(vfloat3 n, vfloat3 half, vfloat n_dot_l, vfloat n_dot_v,
                                          vfloat alpha) {
    const vfloat3 off_axis = cross(n, half);
    const vfloat squared = square(at_least(alpha, MIN_ALPHA));
    const vfloat spread = at_least(dot(off_axis, off_axis) / squared + square(dot(n, half)), 1e-9f);
    const vfloat masking = n_dot_l * vsqrt(mix(squared, splat(1), n_dot_v * n_dot_v)) +
                           n_dot_v * vsqrt(mix(squared, splat(1), n_dot_l * n_dot_l));
    return 0.5f * n_dot_l / (GLM_PIf * squared * spread * spread * at_least(masking, 1e-12f));
}

/* Follows hm_add_light, for each light. */
static ALWAYS_INLINE void add_lights(const shading *shading, size_t i, const energy *split, vfloat sum[3]) {
    const frame_block *frame = shading->lighting->frame;
    const vfloat alpha = square(shading->surface.roughness.vectors[i]);
    block_plane *shadow = shading->shadows;
    for (const light_block *light = frame->lights; light != frame->lights + frame->light_count; light++) {
        vfloat3 toward;
        vfloat arriving = incoming_light(light, load3(shading->planes + PLANE_POSITION, i), &toward);
        if (light_casts_shadows(light) && shading->material->receives_shadows)
            arriving *= load(*shadow++, i);
        const vfloat3 half = normalize(add_scaled(toward, shading->view[i], splat(1)));
        const vfloat n_dot_l = at_least(dot(shading->n[i], toward), 0);
        const vfloat glossy = specular_term(shading->n[i], half, n_dot_l, shading->n_dot_v[i], alpha);
        const vfloat edge = clamp(1 - dot(shading->view[i], half), 0, 1),
                     fresnel = square(square(edge)) * edge;
        for (size_t c = 0; c < 3; c++)
            sum[c] += light->color[c] * arriving *
                      (mix(split->f0[c], split->f90, fresnel) * glossy +
                       (split->scattered[c] + split->entering[c]) * n_dot_l * GLM_1_PIf);
    }
}

/* Follows hm_specular_occlusion, which is 1 wherever `ao` is 1. */
static ALWAYS_INLINE vfloat specular_occlusion(const shading *shading, size_t i) {
    const cpu_input *given = &shading->material->inputs[INPUT_AO];
    const vfloat ao = shading->surface.ao.vectors[i], alpha = square(shading->surface.roughness.vectors[i]);
    if (!given->mips && given->value[0] == 1)
        return ao;
    return clamp(vpow(shading->n_dot_v[i] + ao, vexp2(-16 * alpha - 1)) - 1 + ao, 0, 1);
}

/* Follows hm_mean_albedo. */
static ALWAYS_INLINE vfloat mean_albedo(const surface *surface, size_t i, size_t channel) {
    const vfloat gloss =
        mix(0.08f * surface->specular.vectors[i], splat(0.05f), surface->metallic.vectors[i]);
    return mix(at_most(surface->albedo[channel].vectors[i], 1), splat(1), gloss);
}

/* Follows hm_shade and hm_add_environment. */
static void sum_lighting(const shading *shading, block_plane colors[4]) {
    const surface *surface = &shading->surface;
    for (size_t i = 0; i < VECTORS; i++) {
        const vfloat shares[2] = {shading->shares[0].vectors[i], shading->shares[1].vectors[i]};
        const energy split = split_energy(surface, i, shares);
        const vfloat unhidden = specular_occlusion(shading, i);
        vfloat sum[3];
        for (size_t c = 0; c < 3; c++) {
            const vfloat glossy = split.f0[c] * shares[0] + split.f90 * shares[1];
            const vfloat matte = split.scattered[c] + split.entering[c];
            vfloat radiance = shading->radiance[c].vectors[i], irradiance = shading->irradiance[c].vectors[i];
            if (shading->occlusion)
                occlude(shading->occlusion, i, c, mean_albedo(surface, i, c), &irradiance, &radiance);
            sum[c] = glossy * unhidden * radiance + matte * surface->ao.vectors[i] * irradiance;
            sum[c] *= shading->lighting->frame->environment_intensity;
            sum[c] += surface->emissive[c].vectors[i] * surface->emissive_strength.vectors[i];
        }
        add_lights(shading, i, &split, sum);
        for (size_t c = 0; c < 3; c++)
            store(colors[c], i, sum[c]);
    }
}

static void apply_occlusion(shading *shading, occlusion *occlusion) {
    read_occlusion(shading->lighting, shading->planes, shading->n, shading->view, &shading->surface.roughness,
                   occlusion, shading->irradiance);
    vfloat *ao = shading->surface.ao.vectors;
    for (size_t i = 0; i < VECTORS; i++)
        ao[i] = at_most(ao[i] / at_least(1 - occlusion->hidden[i], 1e-3f), 1);
    shading->occlusion = occlusion;
}

/* Prefetches some planes of a block, since a G-buffer does not fit in the L1 and L2 caches. */
static ALWAYS_INLINE void prefetch_planes(block_plane *planes, size_t count) {
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < count * sizeof *planes; offset += CACHE_LINE)
        PREFETCH((const char *)planes + offset);
}

static void shade_block(const cpu_material *material, const cpu_lighting *lighting, const gbuffer *gbuffer,
                        size_t block, block_plane colors[4]) {
    block_plane *planes = gbuffer_planes(gbuffer, block);
    shading shading; /* this and the reader are large, so they are not zeroed */
    shading.material = material;
    shading.lighting = lighting;
    shading.planes = planes;
    shading.shadows = planes + gbuffer->varyings;
    surface_reader reader;
    reader.material = material;
    reader.planes = planes;
    use_uvs(&reader, 0, planes + PLANE_UV);
    use_uvs(&reader, 1, planes + PLANE_UV1);
    block_plane moved_uvs[2];
    find_view(&shading);
    if (material->has_parallax)
        apply_parallax(&reader, shading.view, moved_uvs);
    read_albedo(&reader, shading.surface.albedo);
    memcpy(colors, shading.surface.albedo, sizeof shading.surface.albedo);
    if (material->is_unlit)
        return;
    read_base_model(&reader, &shading.surface);
    apply_bumps(&reader, shading.surface.normal);
    find_directions(&shading);
    block_plane *next = gbuffer_planes(gbuffer, MIN(block + 1, gbuffer->block_count - 1));
    prefetch_planes(next + PLANE_COLOR, 3);
    read_brdf_table(&shading);
    read_environment(&shading);
    prefetch_planes(next, PLANE_TANGENT);
    occlusion occlusion;
    shading.occlusion = NULL;
    if (gbuffer_has_occlusion(gbuffer))
        apply_occlusion(&shading, &occlusion);
    sum_lighting(&shading, colors);
}

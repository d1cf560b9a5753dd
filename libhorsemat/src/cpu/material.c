#include "cpu/material.h"

#include "core/names.h"
#include "material/pack.h"

#include <string.h>

static const char *const INPUT_NAMES[INPUT_COUNT + 1] = {
    "albedo",   "opacity",        "metallic", "roughness",         "normal", "ao",          "ior",
    "specular", "specular_color", "emissive", "emissive_strength", "height", "height_scale"};

const char *cpu_material_find_unsupported(const variant *variant) {
    static const char *const LAYER_NAMES[LAYER_COUNT] = {
        "clearcoat",  "sheen",    "transmission", "anisotropy", "iridescence",
        "subsurface", "parallax", "detail maps",  "dispersion", "diffuse transmission"};
    if (!shader_is_builtin_named(variant->shader, "PBR") &&
        !shader_is_builtin_named(variant->shader, "Unlit"))
        return "a shader other than PBR and Unlit";
    for (layer layer = 0; layer < LAYER_COUNT; layer++)
        if (layer != LAYER_HEIGHT && variant_has_layer(variant, layer))
            return LAYER_NAMES[layer];
    return variant_has_keyword(variant, "CLASSIC_BRDF") ? "CLASSIC_BRDF" : NULL;
}

static void read_map(const property *property, const setting *setting, const char *block,
                     const cpu_texture *map, cpu_input *input) {
    const entry entry = setting ? setting->entry : setting_texture(property).entry;
    const image *top = &map->mips->levels[0];
    input->mips = map->mips;
    float rows[OPTION_CHANNEL + 1][4];
    memcpy(rows, block + property->options_offset, sizeof rows);
    input->placement = (cpu_placement){.uv_set = rows[OPTION_U][3] != 0,
                                       .width = top->width,
                                       .height = top->height,
                                       .levels = input->mips->count,
                                       .wrap = {entry.wrap[0], entry.wrap[1]},
                                       .filter = entry.filter};
    memcpy(input->placement.u, rows[OPTION_U], sizeof input->placement.u);
    memcpy(input->placement.v, rows[OPTION_V], sizeof input->placement.v);
    memcpy(input->normal_matrix, rows[OPTION_CHANNEL], sizeof input->normal_matrix);
    input->is_inverted = rows[OPTION_V][3] != 0;
    input->is_srgb = map->is_srgb && top->type == HM_SAMPLE_U8;
    input->channel = -1;
    for (int c = 0; c < 4 && !(property->flags & PROPERTY_IS_NORMAL); c++)
        if (rows[OPTION_CHANNEL][c] != 0)
            input->channel = c;
}

void cpu_material_read(const instance *instance, const variant *variant, const cpu_texture *maps,
                       cpu_material *out) {
    const shader *shader = variant->shader;
    char block[SHADER_MAX_BLOCK_SIZE];
    pack_instance(instance, block);
    *out = (cpu_material){.is_unlit = shader_is_builtin_named(shader, "Unlit"),
                          .is_blended = variant->blend_mode == HM_BLEND_MODE_ALPHA,
                          .has_parallax = variant_has_layer(variant, LAYER_HEIGHT),
                          .receives_shadows = instance_states(instance).receive_shadows};
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *property = &shader->properties.items[i];
        const cpu_texture *map = variant_samples(variant, property) ? maps++ : NULL;
        int name = names_find(INPUT_NAMES, property->name);
        if (name < 0)
            continue;
        cpu_input *input = &out->inputs[name];
        memcpy(input->value, block + property->offset,
               sizeof(float) * MIN(property_type_of(property->type)->words, 4));
        if (map)
            read_map(property, instance_setting(instance, property), block, map, input);
    }
}

#include "material/describe.h"

#include "core/json_write.h"
#include "shader/variant.h"

static void describe_texture(const setting *setting, buffer *json) {
    const property *property = setting->property;
    bool is_list = setting->layers.count > 1;
    if (is_list)
        json_open(json, "value", '[');
    for (size_t i = 0; i < setting->layers.count; i++)
        json_put_string(json, is_list ? NULL : "value", texture_label(setting->layers.items[i]));
    if (is_list)
        json_close(json, ']');
    if (!fields_has(setting->entry.given, ENTRY_FACTOR))
        return;
    if (property->flags & PROPERTY_IS_NORMAL)
        json_put_float(json, "factor", setting->entry.numbers.floats[0]);
    else if (property_is_texture(property))
        json_put_floats(json, "factor", setting->entry.numbers.floats, 4);
    else
        property_write_value(property, &setting->entry.numbers, "factor", json);
}

static void describe_parameters(const instance *instance, buffer *json) {
    const shader *shader = instance_shader(instance);
    json_open(json, "parameters", '{');
    for (size_t i = 0; i < shader->properties.count; i++) {
        const setting *setting = instance_setting(instance, &shader->properties.items[i]);
        if (!setting)
            continue;
        json_open(json, setting->property->name, '{');
        json_put_string(json, "type", entry_type_name(setting->entry.type));
        if (setting->layers.count)
            describe_texture(setting, json);
        else
            property_write_value(setting->property, &setting->entry.numbers, "value", json);
        entry options = setting->entry;
        options.given &= ~(1U << ENTRY_TYPE);
        fields_write(ENTRY_FIELDS, &options, json);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void describe_instance(const instance *instance, buffer *json) {
    const definition *definition = instance->definition;
    const shader *shader = instance_shader(instance);
    json_open(json, NULL, '{');
    json_put_string(json, "name", definition->name);
    json_put_string(json, "shader", shader->reference);
    describe_parameters(instance, json);
    variant_write_keywords(shader, definition->keywords, "keywords", json);
    json_open(json, "states", '{');
    fields_write(STATE_FIELDS, &definition->states, json);
    json_close(json, '}');
    json_close(json, '}');
}

void describe_variant(const instance *instance, buffer *json) {
    states states = instance_states(instance);
    json_open(json, NULL, '{');
    variant_write_keywords(instance_shader(instance), instance_keywords(instance), "keywords", json);
    fields_write(STATE_FIELDS, &states, json);
    json_close(json, '}');
}

static uint32_t given_options(const entry *entry) {
    static const uint32_t BY_ROW[ENTRY_ROW_COUNT] = {
        [ENTRY_FACTOR] = HM_TEXTURE_OPTION_FACTOR, [ENTRY_CHANNEL] = HM_TEXTURE_OPTION_CHANNEL,
        [ENTRY_INVERT] = HM_TEXTURE_OPTION_INVERT, [ENTRY_CONVENTION] = HM_TEXTURE_OPTION_CONVENTION,
        [ENTRY_UV_SET] = HM_TEXTURE_OPTION_UV_SET, [ENTRY_LAYER] = HM_TEXTURE_OPTION_LAYER,
        [ENTRY_SRGB] = HM_TEXTURE_OPTION_SRGB,     [ENTRY_WRAP] = HM_TEXTURE_OPTION_WRAP,
        [ENTRY_FILTER] = HM_TEXTURE_OPTION_FILTER, [ENTRY_ANISOTROPY] = HM_TEXTURE_OPTION_ANISOTROPY};
    /* The last three hm_texture_option bits are in the same order as the transform's rows. */
    uint32_t given = entry->transform.given * HM_TEXTURE_OPTION_OFFSET;
    for (int row = 0; row < ENTRY_ROW_COUNT; row++)
        if (fields_has(entry->given, row))
            given |= BY_ROW[row];
    return given;
}

hm_parameter_setting describe_setting(const setting *setting) {
    if (!setting || !setting->layers.count)
        return (hm_parameter_setting){.is_set = setting != NULL};
    const entry *entry = &setting->entry;
    const uv_transform *transform = &entry->transform;
    const float *factor = entry->numbers.floats;
    return (hm_parameter_setting){.is_set = true,
                                  .layer_count = (uint32_t)setting->layers.count,
                                  .given = given_options(entry),
                                  .factor = {factor[0], factor[1], factor[2], factor[3]},
                                  .channel = (uint32_t)entry->channel,
                                  .invert = entry->invert,
                                  .srgb = entry->srgb,
                                  .convention = entry->convention,
                                  .uv_set = (uint32_t)entry->uv_set,
                                  .layer = (uint32_t)entry->layer,
                                  .offset = {transform->offset[0], transform->offset[1]},
                                  .rotation = transform->rotation,
                                  .scale = {transform->scale[0], transform->scale[1]},
                                  .wrap = {entry->wrap[0], entry->wrap[1]},
                                  .filter = entry->filter,
                                  .anisotropy = (uint32_t)MAX(entry->anisotropy, 1)};
}

hm_states describe_states(const instance *instance) {
    const states all = instance_states(instance);
    return (hm_states){.cull_mode = all.cull_mode,
                       .depth_test = all.depth_test,
                       .depth_write = all.depth_write,
                       .depth_func = all.depth_func,
                       .blend_mode = all.blend_mode,
                       .render_queue = all.render_queue,
                       .cast_shadows = all.cast_shadows,
                       .receive_shadows = all.receive_shadows,
                       .given = instance->definition->states.given};
}

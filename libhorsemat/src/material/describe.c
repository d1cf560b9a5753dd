#include "material/describe.h"

#include "core/json_write.h"
#include "shader/variant.h"

static void describe_texture(const setting *setting, buffer *json) {
    const property *property = setting->property;
    bool is_list = setting->layers.count > 1;
    if (is_list)
        json_open(json, "value", '[');
    for (size_t i = 0; i < setting->layers.count; i++) {
        const texture *texture = setting->layers.items[i];
        const char *label = texture->name ? texture->name : texture->path;
        json_put_string(json, is_list ? NULL : "value", label ? label : "(pixels in memory)");
    }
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

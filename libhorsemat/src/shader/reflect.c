#include "shader/reflect.h"

#include "core/json_write.h"
#include "shader/uniforms.h"

#include <math.h>

static void put_if_given(buffer *json, const char *key, const char *text) {
    if (text)
        json_put_string(json, key, text);
}

static void write_texture_facts(const shader *shader, const property *property, arena *arena, buffer *json) {
    json_put_string(json, "sampler", uniforms_sampler_name(property, arena));
    json_put_bool(json, "srgb", property_is_srgb(property));
    json_put_bool(json, "normal", property->flags & PROPERTY_IS_NORMAL);
    if (property->flags & PROPERTY_IS_MAP)
        json_put_string(json, "keyword", shader->keywords[property->keyword]);
    if (property->option_rows) {
        json_open(json, "options", '{');
        json_put_string(json, "uniform", uniforms_options_name(property, arena));
        json_put_integer(json, "offset", property->options_offset);
        json_put_integer(json, "size", 16 * (int64_t)property->option_rows);
        json_close(json, '}');
    }
}

static void write_property(const shader *shader, const property *property, arena *arena, buffer *json) {
    const property_type_info *type = property_type_of(property->type);
    json_open(json, NULL, '{');
    json_put_string(json, "name", property->name);
    json_put_string(json, "type", type->name);
    if (property_is_texture(property)) {
        json_put_string(json, "default", property_plain_texture_names()[property->plain]);
    } else {
        property_write_value(property, &property->initial, "default", json);
        json_put_string(json, "uniform", uniforms_value_name(property, arena));
        json_put_integer(json, "offset", property->offset);
        json_put_integer(json, "size", 4 * (int64_t)type->words);
    }
    if (isfinite(property->least))
        json_put_float(json, "min", property->least);
    if (isfinite(property->most))
        json_put_float(json, "max", property->most);
    if (property->type == PROPERTY_COLOR)
        json_put_bool(json, "hdr", property->flags & PROPERTY_IS_HDR);
    if (property_takes_texture(property))
        write_texture_facts(shader, property, arena, json);
    put_if_given(json, "label", property->label);
    put_if_given(json, "group", property->group);
    put_if_given(json, "help", property->help);
    json_close(json, '}');
}

void reflect_write(const shader *shader, buffer *json) {
    arena arena = {.host = json->host};
    json_open(json, NULL, '{');
    json_put_integer(json, "version", 1);
    json_put_string(json, "name", shader->name);
    json_put_string(json, "shader", shader->reference);
    json_put_integer(json, "block_size", shader->block_size);
    json_open(json, "parameters", '[');
    for (size_t i = 0; i < shader->properties.count; i++)
        write_property(shader, &shader->properties.items[i], &arena, json);
    json_close(json, ']');
    json_put_strings(json, "keywords", shader->keywords);
    json_open(json, "states", '{');
    states all = states_resolve(&shader->states, &(states){0});
    fields_write(STATE_FIELDS, &all, json);
    json_close(json, '}');
    json_close(json, '}');
    json->failed |= arena.failed;
    arena_free(&arena);
}

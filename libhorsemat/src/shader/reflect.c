#include "shader/reflect.h"

#include "core/json_write.h"
#include "core/path.h"
#include "mesh/mesh.h"
#include "shader/reflect_bindings.h"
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
    json_put_bool(json, "occlusion", property->flags & PROPERTY_IS_OCCLUSION);
    if (property->flags & PROPERTY_IS_MAP)
        json_put_string(json, "keyword", shader->keywords[property->keyword]);
    if (property->option_rows) {
        json_open(json, "options", '{');
        json_put_string(json, "uniform", uniforms_options_name(property, arena));
        json_put_integer(json, "offset", property->options_offset);
        json_put_integer(json, "size", VEC4_SIZE * (int64_t)property->option_rows);
        json_close(json, '}');
    }
}

static void write_property(const shader *shader, const property *property, arena *arena, buffer *json) {
    const property_type_info *type = property_type_of(property->type);
    json_open(json, NULL, '{');
    json_put_string(json, "name", property->name);
    json_put_string(json, "type", type->name);
    if (property_is_texture(property)) {
        json_put_string(json, "default", property_fallback_names()[property->fallback]);
    } else {
        property_write_value(property, &property->default_value, "default", json);
        json_put_string(json, "uniform", uniforms_value_name(property, arena));
        json_put_integer(json, "offset", property->offset);
        json_put_integer(json, "size", 4 * (int64_t)type->words);
    }
    if (isfinite(property->minimum))
        json_put_float(json, "min", property->minimum);
    if (isfinite(property->maximum))
        json_put_float(json, "max", property->maximum);
    if (property->type == PROPERTY_COLOR)
        json_put_bool(json, "hdr", property->flags & PROPERTY_IS_HDR);
    if (property_takes_texture(property))
        write_texture_facts(shader, property, arena, json);
    put_if_given(json, "switch", property->switch_name);
    put_if_given(json, "label", property->label);
    put_if_given(json, "group", property->group);
    put_if_given(json, "help", property->help);
    json_close(json, '}');
}

static void write_inputs(buffer *json) {
    json_open(json, "vertex_inputs", '[');
    for (size_t i = 0; i < VERTEX_ATTRIBUTE_COUNT; i++) {
        json_open(json, NULL, '{');
        json_put_string(json, "name", VERTEX_ATTRIBUTES[i].name);
        json_put_integer(json, "location", (int64_t)i);
        json_put_integer(json, "floats", VERTEX_ATTRIBUTES[i].floats);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_stages(const shader *shader, buffer *json) {
    static const char *const NAMES[HM_STAGE_COUNT] = {"vert", "tesc", "tese", "geom", "frag"};
    json_open(json, "stages", '[');
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++)
        if (shader_has_stage(shader, stage))
            json_put_string(json, NULL, NAMES[stage]);
    json_close(json, ']');
}

/* Writes the edges of the include graph. Built-in files are left out. */
static void write_includes(const shader *shader, arena *arena, buffer *json) {
    json_open(json, "includes", '[');
    for (size_t i = 0; i < shader->dependencies.count; i++) {
        const dependency *each = &shader->dependencies.items[i];
        if (!each->includer || !each->stamp)
            continue;
        json_open(json, NULL, '{');
        json_put_string(json, "file", path_tidy(arena, path_absolute(arena, each->path)));
        json_put_string(json, "from", path_tidy(arena, path_absolute(arena, each->includer)));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_variant(const variant *variant, buffer *json) {
    json_open(json, "variant", '{');
    variant_write_keywords(variant->shader, variant->keywords, "keywords", json);
    json_put_string(json, "blend_mode", states_blend_name(variant->blend_mode));
    json_close(json, '}');
    reflect_write_bindings(variant, json);
}

void reflect_write(const variant *variant, buffer *json) {
    const shader *shader = variant->shader;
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
    write_stages(shader, json);
    write_inputs(json);
    write_includes(shader, &arena, json);
    write_variant(variant, json);
    json_close(json, '}');
    json->failed |= arena.failed;
    arena_free(&arena);
}

#include "material/schema.h"

#include "core/json_write.h"
#include "material/document.h"
#include "material/entry.h"
#include "shader/builtin.h"

#include <math.h>
#include <string.h>

#define FACTOR_SCHEMA                                                                                \
    "{\"type\":[\"number\",\"array\",\"string\"],\"minItems\":2,\"maxItems\":4,\"items\":{\"type\":" \
    "\"number\"},"                                                                                   \
    "\"pattern\":\"^#([0-9a-fA-F]{2}){3,4}$\"}"

/* Opens {"properties": {key: { under `outer`. */
static void open_property(buffer *json, const char *outer, const char *key) {
    json_open(json, outer, '{');
    json_open(json, "properties", '{');
    json_open(json, key, '{');
}

static void write_if_equals(buffer *json, const char *key, const char *value) {
    open_property(json, "if", key);
    json_put_string(json, "const", value);
    buffer_add(json, "}}");
    json_put_strings(json, "required", (const char *[]){key, NULL});
    json_close(json, '}');
}

/* Writes the schema of a parameter of any shader, as a chain of if and else over "type". */
static void write_entry(buffer *json) {
    json_open(json, "parameter", '{');
    fields_write_schema(ENTRY_FIELDS, json);
    json_put_strings(json, "required", (const char *[]){"type", "value", NULL});
    for (int type = 0; type < VALUE_TYPE_COUNT; type++) {
        if (type > 0)
            json_open(json, "else", '{');
        write_if_equals(json, "type", entry_type_name((value_type)type));
        json_open(json, "then", '{');
        if (type != VALUE_TEXTURE)
            json_put_integer(json, "maxProperties", 2);
        json_open(json, "properties", '{');
        json_put_raw(json, "value", entry_value_schema((value_type)type));
        if (type == VALUE_TEXTURE)
            json_put_raw(json, "factor", FACTOR_SCHEMA);
        buffer_add(json, "}}");
    }
    for (int type = 0; type < VALUE_TYPE_COUNT; type++)
        json_close(json, '}');
}

static void write_range(const property *property, buffer *json) {
    if (isfinite(property->minimum))
        json_put_float(json, "minimum", property->minimum);
    if (isfinite(property->maximum))
        json_put_float(json, "maximum", property->maximum);
}

static void write_value_limits(const property *property, buffer *json) {
    json_open(json, "value", '{');
    if (!property_is_texture(property))
        property_write_value(property, &property->default_value, "default", json);
    if (property->type == PROPERTY_TEXTURE_CUBE) {
        json_put_raw(json, NULL, "\"minItems\":6,\"maxItems\":6");
    } else if (property_type_of(property->type)->words == 1) {
        write_range(property, json);
    } else if (isfinite(property->minimum) || isfinite(property->maximum)) {
        json_open(json, "items", '{');
        write_range(property, json);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_factor_limits(const property *property, buffer *json) {
    int64_t width = property_type_of(property->type)->words;
    json_open(json, "factor", '{');
    if (width == 1 || property->flags & PROPERTY_IS_NORMAL) {
        json_put_string(json, "type", "number");
    } else if (property->type == PROPERTY_COLOR || property_is_texture(property)) {
        json_put_integer(json, "minItems", 3);
    } else {
        if (width < 4)
            json_put_strings(json, "type", (const char *[]){"number", "array", NULL});
        json_put_integer(json, "minItems", width);
        json_put_integer(json, "maxItems", width);
    }
    json_close(json, '}');
}

static void write_property(const property *property, buffer *json) {
    const char *types[VALUE_TYPE_COUNT + 1];
    entry_type_names_for(property, types);
    open_property(json, property->name, "type");
    json_put_strings(json, "enum", types);
    json_close(json, '}');
    write_value_limits(property, json);
    if (property_takes_texture(property))
        write_factor_limits(property, json);
    json_close(json, '}');
    if (property->label)
        json_put_string(json, "title", property->label);
    if (property->help)
        json_put_string(json, "description", property->help);
    json_close(json, '}');
}

/* Writes what a shader adds to the rules for all materials. */
static void write_shader_rules(const shader *shader, const char *key, buffer *json) {
    open_property(json, key, "parameters");
    json_put_bool(json, "additionalProperties", false);
    json_open(json, "properties", '{');
    for (size_t i = 0; i < shader->properties.count; i++)
        write_property(&shader->properties.items[i], json);
    buffer_add(json, "}}");
    json_open(json, "keywords", '{');
    json_open(json, "items", '{');
    json_put_strings(json, "enum", shader->keywords);
    buffer_add(json, "}}}}");
}

/* Writes the rules for a key that the document's table cannot express. */
static void write_key_details(const char *key, buffer *json) {
    if (strcmp(key, "version") == 0) {
        json_put_integer(json, "const", DOCUMENT_VERSION);
    } else if (strcmp(key, "parameters") == 0) {
        json_put_raw(json, "additionalProperties", "{\"$ref\":\"#/$defs/parameter\"}");
    } else if (strcmp(key, "keywords") == 0) {
        json_put_raw(json, "items", "{\"type\":\"string\"}");
    } else if (strcmp(key, "shader") == 0) {
        json_open(json, "anyOf", '[');
        json_open(json, NULL, '{');
        json_put_strings(json, "enum", builtin_shader_names());
        buffer_add(json, "},{\"pattern\":\"\\\\.[Mm][Aa][Tt][Ee][Rr][Ss][Hh][Aa][Dd][Ee][Rr]$\"}]");
    }
}

/* Writes the part that all schemas share, and leaves "allOf" open. */
static void begin(const char *shader_name, buffer *json) {
    arena arena = {.host = json->host};
    json_open(json, NULL, '{');
    json_put_string(json, "$schema", "https://json-schema.org/draft/2020-12/schema");
    json_put_string(json, "title",
                    arena_format(&arena, "horsemat material%s%s", *shader_name ? ": " : "", shader_name));
    json_put_raw(json, NULL, "\"type\":\"object\",\"additionalProperties\":false");
    json_open(json, "properties", '{');
    for (const field *row = DOCUMENT_FIELDS; row->key; row++) {
        json_open(json, row->key, '{');
        fields_write_row_schema(row, json);
        write_key_details(row->key, json);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_put_raw(json, "anyOf", "[{\"required\":[\"shader\"]},{\"required\":[\"parent\"]}]");
    json_open(json, "$defs", '{');
    write_entry(json);
    json_close(json, '}');
    json_open(json, "allOf", '[');
    json->failed |= arena.failed;
    arena_free(&arena);
}

void schema_write_for_shader(const shader *shader, buffer *json) {
    begin(shader->name, json);
    write_shader_rules(shader, NULL, json);
    buffer_add(json, "]}");
}

void schema_write_for_all(const shader *const *builtins, size_t count, buffer *json) {
    begin("", json);
    for (size_t i = 0; i < count; i++) {
        json_open(json, NULL, '{');
        write_if_equals(json, "shader", builtins[i]->name);
        write_shader_rules(builtins[i], "then", json);
        json_close(json, '}');
    }
    buffer_add(json, "]}");
}

#include "material/entry.h"

#include <string.h>

#define NUMBERS(minimum, maximum) \
    "\"type\":\"array\",\"minItems\":" #minimum ",\"maxItems\":" #maximum ",\"items\":{\"type\":\"number\"}"

static const char *const TYPE_NAMES[VALUE_TYPE_COUNT + 1] = {"texture", "scalar", "color", "vec3", "vec4",
                                                             "vec2",    "int",    "bool",  "mat4"};

static const struct {
    uint32_t minimum, maximum; /* the allowed length of its list of numbers; 0 if it is not a list */
    const char *expected, *schema;
} TYPES[VALUE_TYPE_COUNT] = {
    [VALUE_TEXTURE] = {0, 0, "a path, or a list of 1 to 256 paths",
                       "{\"type\":[\"string\",\"array\"],\"minLength\":1,\"minItems\":1,\"maxItems\":256,"
                       "\"items\":{\"type\":\"string\",\"minLength\":1}}"},
    [VALUE_SCALAR] = {0, 0, "a number", "{\"type\":\"number\"}"},
    [VALUE_COLOR] = {3, 4, "a list of 3 or 4 numbers, or \"#rrggbb\"",
                     "{\"anyOf\":[{" NUMBERS(3, 4) "},{\"type\":\"string\","
                                                   "\"pattern\":\"^#([0-9a-fA-F]{2}){3,4}$\"}]}"},
    [VALUE_VEC3] = {3, 3, "a list of 3 numbers", "{" NUMBERS(3, 3) "}"},
    [VALUE_VEC4] = {4, 4, "a list of 4 numbers", "{" NUMBERS(4, 4) "}"},
    [VALUE_VEC2] = {2, 2, "a list of 2 numbers", "{" NUMBERS(2, 2) "}"},
    [VALUE_INT] = {0, 0, "a whole number",
                   "{\"type\":\"integer\",\"minimum\":-2147483648,\"maximum\":2147483647}"},
    [VALUE_BOOL] = {0, 0, "true or false", "{\"type\":\"boolean\"}"},
    [VALUE_MAT4] = {16, 16, "a list of 16 numbers", "{" NUMBERS(16, 16) "}"},
};

static const field TRANSFORM_FIELDS[] = {
    {FIELD(uv_transform, offset, "offset", FIELD_PAIR), .help = "Added last. Default: [0, 0]."},
    {FIELD(uv_transform, rotation, "rotation", FIELD_NUMBER), .help = "Counter-clockwise, in radians."},
    {FIELD(uv_transform, scale, "scale", FIELD_PAIR),
     .help = "How often the texture repeats. Default: [1, 1]."},
    {0},
};

#define KEY(member, kind) FIELD(entry, member, #member, kind)
#define CHOICES(...)                   \
    .choices = (const char *const[]) { \
        __VA_ARGS__, NULL              \
    }

const field ENTRY_FIELDS[ENTRY_ROW_COUNT + 1] = {
    [ENTRY_TYPE] = {KEY(type, FIELD_CHOICE), .choices = TYPE_NAMES, .help = "What the value is."},
    [ENTRY_VALUE] = {KEY(value, FIELD_ANY),
                     .help = "Numbers are linear, and #rrggbb is sRGB. A texture's is its path."},
    [ENTRY_FACTOR] = {KEY(factor, FIELD_ANY), .help = "Multiplies the texture. Default: 1."},
    [ENTRY_CHANNEL] = {KEY(channel, FIELD_CHOICE), CHOICES("r", "g", "b", "a"),
                       .help = "Picks one channel of a packed map."},
    [ENTRY_INVERT] = {KEY(invert, FIELD_BOOL), .help = "Uses 1 minus the texel, as for a gloss map."},
    [ENTRY_CONVENTION] = {KEY(convention, FIELD_CHOICE), CHOICES("opengl", "directx"),
                          .help = "A normal map's green points up (opengl, the default) or down (directx)."},
    [ENTRY_UV_SET] = {KEY(uv_set, FIELD_INTEGER), .maximum = 1,
                      .help = "Which of the mesh's UV sets to use."},
    [ENTRY_TRANSFORM] = {KEY(transform, FIELD_STRUCT), .fields = TRANSFORM_FIELDS,
                         .help = "As KHR_texture_transform."},
    [ENTRY_LAYER] = {KEY(layer, FIELD_INTEGER), .maximum = ENTRY_MAX_LAYERS - 1,
                     .help = "Picks one of a list of paths."},
    [ENTRY_SRGB] = {KEY(srgb, FIELD_BOOL),
                    .help = "Whether the file holds sRGB colour. Default: as the shader declares."},
    [ENTRY_WRAP] = {KEY(wrap, FIELD_CHOICES), CHOICES("repeat", "clamp", "mirror"),
                    .help = "For both axes, or as [u, v]. Default: repeat."},
    [ENTRY_FILTER] = {KEY(filter, FIELD_CHOICE), CHOICES("linear", "nearest"), .help = "Default: linear."},
    [ENTRY_ANISOTROPY] = {KEY(anisotropy, FIELD_INTEGER), .minimum = 1, .maximum = 16,
                          .help = "The most samples that anisotropic filtering may take."},
};

const char *entry_type_name(value_type type) {
    return TYPE_NAMES[type];
}

const char *entry_value_schema(value_type type) {
    return TYPES[type].schema;
}

value_type entry_constant_type(const property *property) {
    static const value_type DEFAULTS[PROPERTY_TYPE_COUNT] = {
        [PROPERTY_FLOAT] = VALUE_SCALAR, [PROPERTY_INT] = VALUE_INT,      [PROPERTY_BOOL] = VALUE_BOOL,
        [PROPERTY_VECTOR2] = VALUE_VEC2, [PROPERTY_VECTOR3] = VALUE_VEC3, [PROPERTY_VECTOR4] = VALUE_VEC4,
        [PROPERTY_COLOR] = VALUE_COLOR,  [PROPERTY_MATRIX] = VALUE_MAT4,
    };
    return property_is_texture(property) ? VALUE_TEXTURE : DEFAULTS[property->type];
}

uint32_t entry_types_for(const property *property) {
    uint32_t types = 1U << entry_constant_type(property);
    if (property_takes_texture(property))
        types |= 1U << VALUE_TEXTURE;
    if (property->type == PROPERTY_FLOAT)
        types |= 1U << VALUE_INT;
    if (property->type == PROPERTY_COLOR)
        types |= 1U << VALUE_VEC3 | 1U << VALUE_VEC4;
    return types;
}

void entry_type_names_for(const property *property, const char *names[VALUE_TYPE_COUNT + 1]) {
    for (int i = 1; i <= VALUE_TYPE_COUNT; i++) /* start at 1, so that "texture" is listed last */
        if (entry_types_for(property) >> i % VALUE_TYPE_COUNT & 1)
            *names++ = TYPE_NAMES[i % VALUE_TYPE_COUNT];
    *names = NULL;
}

entry entry_default(value_type type) {
    return (entry){.given = 1U << ENTRY_TYPE, .type = type, .transform.scale = {1, 1}};
}

static bool read_list(entry *entry, const cJSON *node, uint32_t minimum, uint32_t maximum) {
    entry->count = 0;
    for (const cJSON *item = cJSON_IsArray(node) ? node->child : NULL; item; item = item->next) {
        if (!fields_is_float(item) || entry->count == maximum)
            return false;
        entry->numbers.floats[entry->count++] = (float)item->valuedouble;
    }
    return entry->count >= minimum;
}

static bool is_path(const cJSON *node) {
    return cJSON_IsString(node) && *node->valuestring;
}

static bool read_numbers(entry *entry, value_type type, const cJSON *node) {
    entry->count = 1;
    switch (type) {
    case VALUE_SCALAR:
        entry->numbers.floats[0] = fields_is_float(node) ? (float)node->valuedouble : 0;
        return fields_is_float(node);
    case VALUE_INT:
        entry->numbers.integer = fields_is_integer(node) ? (int32_t)node->valuedouble : 0;
        return fields_is_integer(node);
    case VALUE_BOOL:
        entry->numbers.integer = cJSON_IsTrue(node);
        return cJSON_IsBool(node);
    default:
        entry->count = 4;
        if (type == VALUE_COLOR && cJSON_IsString(node))
            return property_parse_hex_color(node->valuestring, entry->numbers.floats);
        return read_list(entry, node, TYPES[type].minimum, TYPES[type].maximum);
    }
}

static bool read_paths(const cJSON *node) {
    size_t count = 0;
    for (const cJSON *item = cJSON_IsArray(node) ? node->child : NULL; item; item = item->next)
        if (!is_path(item) || ++count > ENTRY_MAX_LAYERS)
            return false;
    return count > 0 || is_path(node);
}

static bool read_factor(entry *entry, const json *json) {
    const cJSON *node = entry->factor;
    if (!node || read_numbers(entry, VALUE_SCALAR, node) || read_numbers(entry, VALUE_VEC2, node) ||
        read_numbers(entry, VALUE_COLOR, node))
        return true;
    report_add(json->report, DIAGNOSTIC_WRONG_TYPE, json_place(json, node),
               "\"factor\" takes a number, a list of 2 to 4 numbers, or \"#rrggbb\"");
    return false;
}

static bool read_value(entry *entry, const json *json, const cJSON *node) {
    bool is_texture = entry->type == VALUE_TEXTURE;
    if (!(is_texture ? read_paths(entry->value) : read_numbers(entry, entry->type, entry->value))) {
        report_add(json->report, DIAGNOSTIC_WRONG_TYPE, json_place(json, entry->value),
                   "the value of \"%s\", of type \"%s\", must be %s", node->string, TYPE_NAMES[entry->type],
                   TYPES[entry->type].expected);
        if (cJSON_IsString(entry->value) && entry->value->valuestring[0] != '#' && !is_texture)
            report_hint(json->report, "write numbers without quotes; a file needs \"type\": \"texture\"");
        return false;
    }
    if (is_texture)
        return read_factor(entry, json);
    for (int row = ENTRY_VALUE + 1; row < ENTRY_ROW_COUNT; row++)
        if (fields_has(entry->given, row))
            report_add(json->report, DIAGNOSTIC_UNKNOWN_KEY,
                       json_key_place(json, cJSON_GetObjectItemCaseSensitive(node, ENTRY_FIELDS[row].key)),
                       "only a texture takes \"%s\"", ENTRY_FIELDS[row].key);
    return true;
}

bool entry_read(entry *entry, const json *json, const cJSON *node) {
    if (!cJSON_IsObject(node)) {
        const char *type = cJSON_IsString(node) ? "texture" : "scalar";
        report_add(json->report, DIAGNOSTIC_WRONG_TYPE, json_place(json, node),
                   "a parameter is an object, but this is %s", json_describe(node));
        report_hint(json->report, "write it as {\"type\": \"%s\", \"value\": ...}",
                    cJSON_IsArray(node) ? "color" : type);
        return false;
    }
    *entry = entry_default(VALUE_TEXTURE);
    entry->given = 0;
    fields_read(ENTRY_FIELDS, json, node, entry);
    for (int row = ENTRY_TYPE; row <= ENTRY_VALUE; row++)
        if (!fields_has(entry->given, row) && !fields_attempted(ENTRY_FIELDS, node, ENTRY_FIELDS[row].key))
            report_add(json->report, DIAGNOSTIC_MISSING_KEY, json_place(json, node), "\"%s\" has no \"%s\"",
                       node->string, ENTRY_FIELDS[row].key);
    return fields_has(entry->given, ENTRY_TYPE) && entry->value && read_value(entry, json, node);
}

bool entry_has_same_uvs(const entry *a, const entry *b) {
    bool is_same = a->uv_set == b->uv_set && a->transform.rotation == b->transform.rotation;
    for (size_t axis = 0; axis < 2; axis++)
        is_same &= a->transform.scale[axis] == b->transform.scale[axis] &&
                   a->transform.offset[axis] == b->transform.offset[axis];
    return is_same;
}

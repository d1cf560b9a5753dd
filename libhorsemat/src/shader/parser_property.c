/* Parses one entry of a Properties block:

   [Attribute]... name ( ["Label",] Type ) [= default [{}]] */
#include "core/names.h"
#include "shader/parser.h"

#include <math.h>
#include <string.h>

#define TYPE(name) (1U << PROPERTY_##name)
#define FLOAT_TYPES (TYPE(FLOAT) | TYPE(VECTOR2) | TYPE(VECTOR3) | TYPE(VECTOR4) | TYPE(COLOR))
#define TEXTURE_TYPES (TYPE(TEXTURE_2D) | TYPE(TEXTURE_ARRAY) | TYPE(TEXTURE_CUBE))

typedef struct attribute {
    const char *name;
    uint32_t types; /* a bit for each property type that it applies to */
    uint32_t flag;
    size_t text, number; /* the offset in `property` of its argument, if it has one */
} attribute;

static const attribute ATTRIBUTES[] = {
    {"Map", FLOAT_TYPES | TEXTURE_TYPES, .flag = PROPERTY_IS_MAP},
    {"Normal", TYPE(VECTOR3) | TYPE(TEXTURE_2D) | TYPE(TEXTURE_ARRAY), .flag = PROPERTY_IS_NORMAL},
    {"Occlusion", TYPE(FLOAT), .flag = PROPERTY_IS_OCCLUSION},
    {"sRGB", FLOAT_TYPES | TEXTURE_TYPES, .flag = PROPERTY_IS_SRGB},
    {"Linear", FLOAT_TYPES | TEXTURE_TYPES, .flag = PROPERTY_IS_LINEAR},
    {"HDR", TYPE(COLOR), .flag = PROPERTY_IS_HDR},
    {"Min", FLOAT_TYPES | TYPE(INT), .number = offsetof(property, minimum)},
    {"Max", FLOAT_TYPES | TYPE(INT), .number = offsetof(property, maximum)},
    {"Switch", ~0U, .text = offsetof(property, switch_name)},
    {"Label", ~0U, .text = offsetof(property, label)},
    {"Group", ~0U, .text = offsetof(property, group)},
    {"Help", ~0U, .text = offsetof(property, help)},
};

static bool parse_float(parser *parser, float *out) {
    double number = 0;
    bool parsed = parser_number(parser, &number);
    *out = parsed ? (float)number : 0;
    return parsed;
}

static bool parse_string(parser *parser, const char **out) {
    if (parser->token.kind != TOKEN_STRING && parser->token.kind != TOKEN_WORD)
        return parser_expected(parser, "text in double quotes");
    *out = parser_text(parser, parser_take(parser));
    return true;
}

/* Returns the index in `names` of the next token, ignoring letter case. For an unknown name, it reports an
   error and returns -1. */
static int parse_name(parser *parser, const char *what, const char *const *names) {
    token token = parser->token;
    if (token.kind == TOKEN_END || token.kind == TOKEN_SYMBOL) {
        parser_expected(parser, arena_format(&parser->shader->arena, "the %s", what));
        return -1;
    }
    const char *text = parser_text(parser, parser_take(parser));
    for (int i = 0; names[i]; i++)
        if (names_equal_folded(names[i], text))
            return i;
    parser_error(parser, token, "unknown %s \"%s\"", what, text);
    report_suggest(
        parser->report,
        token.kind == TOKEN_NUMBER ? arena_format(&parser->shader->arena, "Texture%s", text) : text, names);
    return -1;
}

static bool parse_attribute(parser *parser, property *property, uint32_t *given) {
    const char *names[COUNT_OF(ATTRIBUTES) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++)
        names[i] = ATTRIBUTES[i].name;
    int index = parse_name(parser, "attribute", names);
    if (index < 0)
        return false;
    const attribute *attribute = &ATTRIBUTES[index];
    *given |= 1U << index;
    property->flags |= attribute->flag;
    if (attribute->flag)
        return true;
    char *fields = (char *)property;
    return parser_expect(parser, "(") &&
           (attribute->text ? parse_string(parser, (const char **)(fields + attribute->text))
                            : parse_float(parser, (float *)(fields + attribute->number))) &&
           parser_expect(parser, ")");
}

static bool parse_type(parser *parser, property *property) {
    if (!parser_expect(parser, "("))
        return false;
    if (parser->token.kind == TOKEN_STRING &&
        !(parse_string(parser, &property->label) && parser_expect(parser, ",")))
        return false;
    const char *names[PROPERTY_TYPE_COUNT + 2] = {[PROPERTY_TYPE_COUNT] = "Range"};
    for (int i = 0; i < PROPERTY_TYPE_COUNT; i++)
        names[i] = property_type_of((property_type)i)->name;
    int type = parse_name(parser, "type", names);
    if (type < 0)
        return false;
    property->type = type == PROPERTY_TYPE_COUNT ? PROPERTY_FLOAT : (property_type)type;
    if (type == PROPERTY_TYPE_COUNT &&
        !(parser_expect(parser, "(") && parse_float(parser, &property->minimum) &&
          parser_expect(parser, ",") && parse_float(parser, &property->maximum) &&
          parser_expect(parser, ")")))
        return false;
    return parser_expect(parser, ")");
}

static bool parse_tuple(parser *parser, property *property) {
    token open = parser->token;
    uint32_t count = 0, wanted = property_type_of(property->type)->words;
    if (!parser_expect(parser, "("))
        return false;
    do {
        float number;
        if (!parse_float(parser, &number))
            return false;
        if (count++ < wanted)
            property->default_value.floats[count - 1] = number;
    } while (parser_accept(parser, ","));
    if (count != wanted && !(count == 3 && property->type == PROPERTY_COLOR))
        return parser_error(parser, open, "a %s takes %s%u numbers, not %u",
                            property_type_of(property->type)->name,
                            property->type == PROPERTY_COLOR ? "3 or " : "", wanted, count);
    return parser_expect(parser, ")");
}

static bool parse_integer(parser *parser, property *property) {
    token start = parser->token;
    bool is_bool = property->type == PROPERTY_BOOL;
    cJSON number = {.type = cJSON_Number};
    if (is_bool && start.kind == TOKEN_WORD)
        number.valuedouble = parse_name(parser, "boolean value", (const char *[]){"false", "true", NULL});
    else if (!parser_number(parser, &number.valuedouble))
        return false;
    if (is_bool && number.valuedouble != 0 && number.valuedouble != 1)
        return start.kind != TOKEN_WORD && parser_error(parser, start, "a Bool is true or false");
    if (!fields_is_integer(&number))
        return parser_error(parser, start, "an Int must be a whole number that fits in 32 bits");
    property->default_value.integer = (int32_t)number.valuedouble;
    return true;
}

static bool parse_default(parser *parser, property *property) {
    token start = parser->token;
    if (property_is_texture(property)) {
        int fallback = parse_name(parser, "default texture", property_fallback_names());
        property->fallback = (fallback_texture)MAX(fallback, 0);
        property->flags |= fallback == FALLBACK_NORMAL ? PROPERTY_IS_NORMAL : 0;
        return fallback >= 0 && (!parser_accept(parser, "{") || parser_expect(parser, "}"));
    }
    if (property_is_integer(property))
        return parse_integer(parser, property);
    if (property->type == PROPERTY_FLOAT)
        return parse_float(parser, &property->default_value.floats[0]);
    if (property->type == PROPERTY_COLOR && start.kind == TOKEN_STRING)
        return property_parse_hex_color(parser_text(parser, parser_take(parser)),
                                        property->default_value.floats) ||
               parser_error(parser, start, "a colour string is \"#rrggbb\" or \"#rrggbbaa\"");
    return parse_tuple(parser, property);
}

/* Sets the default that applies when the file gives none. */
static void set_implicit_default(property *property) {
    for (size_t i = 0; i < 4; i++) {
        if (property->type == PROPERTY_COLOR)
            property->default_value.floats[i] = 1;
        if (property->type == PROPERTY_MATRIX)
            property->default_value.floats[5 * i] = 1;
    }
    if (property->type == PROPERTY_COLOR)
        property->minimum = fmaxf(property->minimum, 0);
    if (property->flags & PROPERTY_IS_NORMAL) {
        property->default_value.floats[2] = 1;
        property->fallback = FALLBACK_NORMAL;
    }
}

static bool check_property(parser *parser, const property *property, token name, uint32_t attributes) {
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++)
        if (attributes >> i & 1 && !(ATTRIBUTES[i].types >> property->type & 1))
            return parser_error(parser, name, "[%s] does not apply to the type %s", ATTRIBUTES[i].name,
                                property_type_of(property->type)->name);
    if (property_find_out_of_range(property, &property->default_value) >= 0)
        return parser_error(parser, name, "the default of \"%s\" must be %s", property->name,
                            property_describe_range(property, &parser->shader->arena));
    for (size_t i = 0; i < parser->shader->properties.count; i++) {
        const struct property *other = &parser->shader->properties.items[i];
        if (names_equal_folded(property_bare_name(other), property_bare_name(property)))
            return parser_error(
                parser, name,
                "\"%s\" clashes with \"%s\" on line %u: names must differ by more than letter "
                "case and leading underscores",
                property->name, other->name, other->place.line);
    }
    return parser_check_name(parser, name);
}

static bool add_property(parser *parser, property *property, token name) {
    shader *shader = parser->shader;
    if (shader->properties.count == SHADER_MAX_PROPERTIES) {
        report_add(parser->report, DIAGNOSTIC_LIMIT, property->place,
                   "a shader may have at most %d properties", SHADER_MAX_PROPERTIES);
        return false;
    }
    if (property->flags & PROPERTY_IS_MAP) {
        char *keyword = (char *)arena_format(&shader->arena, "USE_%s_MAP", property_bare_name(property));
        for (char *letter = keyword; *letter; letter++)
            *letter = names_upper(*letter);
        property->keyword = parser_add_keyword(parser, keyword, name);
        if (property->keyword < 0)
            return false;
        shader->map_keywords |= (keyword_set)1 << property->keyword;
    }
    if (property->switch_name) {
        text_cursor cursor = text_cursor_start(property->switch_name);
        token word = lexer_next(&cursor);
        if (word.kind != TOKEN_WORD || word.length != strlen(property->switch_name))
            return parser_error(parser, name, "[Switch] takes a keyword");
        word.start = (text_cursor){word.start.at, name.start.line_start, name.start.line, name.start.column};
        if (!parser_check_name(parser, word) ||
            (property->switch_keyword = parser_add_keyword(parser, property->switch_name, name)) < 0)
            return false;
    }
    shader->arena.failed |= !ARRAY_PUSH(shader->base.host, shader->properties, *property);
    return !shader->arena.failed;
}

bool parser_property(parser *parser) {
    const shader *shader = parser->shader;
    property property = {.minimum = -INFINITY, .maximum = INFINITY};
    if (shader->properties.count) /* a group lasts until the next one */
        property.group = shader->properties.items[shader->properties.count - 1].group;
    uint32_t attributes = 0;
    while (parser_accept(parser, "[")) {
        do {
            if (!parse_attribute(parser, &property, &attributes))
                return false;
        } while (parser_accept(parser, ","));
        if (!parser_expect(parser, "]"))
            return false;
    }
    if (parser->token.kind != TOKEN_WORD)
        return parser_expected(parser, "a property's name");
    token name = parser_take(parser);
    property.name = parser_text(parser, name);
    property.place = parser_place(parser, name);
    if (!parse_type(parser, &property))
        return false;
    set_implicit_default(&property);
    if (parser_accept(parser, "=") && !parse_default(parser, &property))
        return false;
    return check_property(parser, &property, name, attributes) && add_property(parser, &property, name);
}

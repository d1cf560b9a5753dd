#include "material/match.h"

#include "core/names.h"

#include <math.h>

typedef struct matcher {
    const json *json;
    report *report;
    const cJSON *node;
    const property *property;
    entry *entry;
} matcher;

static place place_of(const matcher *matcher, int row) {
    return json_place(matcher->json, cJSON_GetObjectItemCaseSensitive(matcher->node, ENTRY_FIELDS[row].key));
}

static bool check_type(const matcher *matcher) {
    if (entry_types_for(matcher->property) >> matcher->entry->type & 1)
        return true;
    const char *names[VALUE_TYPE_COUNT + 1];
    entry_type_names_for(matcher->property, names);
    report_add(matcher->report, DIAGNOSTIC_WRONG_TYPE, place_of(matcher, ENTRY_TYPE), "\"%s\" cannot be a %s",
               matcher->property->name, entry_type_name(matcher->entry->type));
    report_suggest(matcher->report, "", names);
    return false;
}

static void check_brightness(const matcher *matcher, int row) {
    const float *color = matcher->entry->numbers.floats;
    float peak = fmaxf(fmaxf(color[0], color[1]), color[2]);
    if (matcher->property->type != PROPERTY_COLOR || matcher->property->flags & PROPERTY_IS_HDR || peak <= 1)
        return;
    report_add(matcher->report, DIAGNOSTIC_COLOR_ABOVE_ONE, place_of(matcher, row),
               "\"%s\" reaches %g, so it reflects more light than it receives", matcher->property->name,
               (double)peak);
    if (peak > 2 && peak <= 255 && fminf(fminf(color[0], color[1]), color[2]) >= 0)
        report_hint(matcher->report,
                    "if these are sRGB values out of 255, write \"#%02x%02x%02x\" as a color",
                    (unsigned)color[0], (unsigned)color[1], (unsigned)color[2]);
}

static bool match_constant(const matcher *matcher) {
    const property *property = matcher->property;
    entry *entry = matcher->entry;
    if (property->type == PROPERTY_FLOAT && entry->type == VALUE_INT)
        entry->numbers.floats[0] = (float)entry->numbers.integer;
    if (property->type == PROPERTY_COLOR && entry->count == 3)
        entry->numbers.floats[3] = 1;
    entry->type = entry_constant_type(property);

    int bad_index = property_find_out_of_range(property, &entry->numbers);
    if (bad_index < 0) {
        check_brightness(matcher, ENTRY_VALUE);
        return true;
    }
    double number =
        property_is_integer(property) ? entry->numbers.integer : (double)entry->numbers.floats[bad_index];
    report_add(matcher->report, DIAGNOSTIC_OUT_OF_RANGE, place_of(matcher, ENTRY_VALUE),
               "\"%s\" must be %s, not %g", property->name,
               property_describe_range(property, &matcher->report->arena), number);
    if (property->maximum == 1 && number >= 2 && number <= 100)
        report_hint(matcher->report, "if that is a percentage, write %g", number / 100);
    return false;
}

/* A white texel gives the factor itself, so the factor must be in the parameter's range too. */
static void check_factor_range(const matcher *matcher) {
    const property *property = matcher->property;
    if (property_is_texture(property) || property->flags & PROPERTY_IS_NORMAL)
        return;
    int bad_index = property_find_out_of_range(property, &matcher->entry->numbers);
    if (bad_index >= 0)
        report_add(matcher->report, DIAGNOSTIC_FACTOR_OUT_OF_RANGE, place_of(matcher, ENTRY_FACTOR),
                   "the factor of \"%s\" should be %s, not %g", property->name,
                   property_describe_range(property, &matcher->report->arena),
                   (double)matcher->entry->numbers.floats[bad_index]);
}

/* Expands the factor to four components. A single number does not apply to a colour's alpha. */
static bool match_factor(const matcher *matcher) {
    const property *property = matcher->property;
    entry *entry = matcher->entry;
    bool is_color = property->type == PROPERTY_COLOR || property_is_texture(property);
    uint32_t count = entry->factor ? entry->count : 0,
             width = is_color ? 4 : property_type_of(property->type)->words;
    if (property->flags & PROPERTY_IS_NORMAL)
        width = 1;
    if (count > 1 && count != width && !(count == 3 && width == 4 && is_color)) {
        report_add(matcher->report, DIAGNOSTIC_WRONG_TYPE, place_of(matcher, ENTRY_FACTOR),
                   "the factor of \"%s\" cannot have %u numbers", property->name, count);
        return false;
    }
    float *factor = entry->numbers.floats;
    for (uint32_t c = count; c < 4; c++)
        factor[c] = count == 1 && !(is_color && c == 3) ? factor[0] : 1;
    if (count)
        check_factor_range(matcher);
    check_brightness(matcher, count ? ENTRY_FACTOR : ENTRY_VALUE);
    return true;
}

static bool check_layers(const matcher *matcher) {
    const entry *entry = matcher->entry;
    int count = cJSON_IsArray(entry->value) ? cJSON_GetArraySize(entry->value) : 1;
    if (matcher->property->type == PROPERTY_TEXTURE_CUBE && count != 6 && cJSON_IsArray(entry->value))
        report_add(matcher->report, DIAGNOSTIC_WRONG_TYPE, place_of(matcher, ENTRY_VALUE),
                   "\"%s\" takes an equirectangular image, or a list of six faces: +X, -X, +Y, -Y, +Z, -Z",
                   matcher->property->name);
    else if (entry->layer >= count)
        report_add(matcher->report, DIAGNOSTIC_OUT_OF_RANGE, place_of(matcher, ENTRY_LAYER),
                   "\"layer\" must be from 0 to %d, not %d", count - 1, entry->layer);
    else
        return true;
    return false;
}

/* Returns the texture options that have no effect on this property, as one bit for each row. */
static field_set ignored_options(const property *property) {
    const field_set read_by_accessor = 1U << ENTRY_FACTOR | 1U << ENTRY_CHANNEL | 1U << ENTRY_INVERT |
                                       1U << ENTRY_CONVENTION | 1U << ENTRY_UV_SET | 1U << ENTRY_TRANSFORM;
    if (!property->option_rows)
        return property->type == PROPERTY_TEXTURE_2D ? read_by_accessor
                                                     : read_by_accessor | 1U << ENTRY_LAYER;
    return 1U << (property->flags & PROPERTY_IS_NORMAL ? ENTRY_CHANNEL : ENTRY_CONVENTION);
}

static void check_options(const matcher *matcher) {
    const property *property = matcher->property;
    entry *entry = matcher->entry;
    for (int row = 0; row < ENTRY_ROW_COUNT; row++) {
        if (!fields_has(entry->given & ignored_options(property), row))
            continue;
        report_add(matcher->report, DIAGNOSTIC_IGNORED_OPTION, place_of(matcher, row),
                   "\"%s\" has no effect on \"%s\"", ENTRY_FIELDS[row].key, property->name);
        if (!property->option_rows && property->type != PROPERTY_TEXTURE_CUBE)
            report_hint(matcher->report, "the shader applies it only if it reads the texture with get_%s()",
                        property_bare_name(property));
    }
    /* If a texture property declares no colour space, its default is only a guess, so a material may choose
       either. */
    bool is_declared = !property_is_texture(property) ||
                       property->flags & (PROPERTY_IS_SRGB | PROPERTY_IS_LINEAR | PROPERTY_IS_NORMAL);
    /* One linear channel is a mask, even where it scales a colour. */
    bool is_mask = fields_has(entry->given, ENTRY_CHANNEL) && !entry->srgb;
    if (!fields_has(entry->given, ENTRY_SRGB))
        entry->srgb = property_is_srgb(property);
    else if (is_declared && !is_mask && entry->srgb != property_is_srgb(property))
        report_add(matcher->report, DIAGNOSTIC_COLOR_SPACE, place_of(matcher, ENTRY_SRGB),
                   entry->srgb ? "\"%s\" is data, but is marked as sRGB"
                               : "\"%s\" is colour, but is marked as linear",
                   property->name);
}

bool match_parameter(const json *json, const cJSON *node, const shader *shader, setting *out) {
    *out = (setting){.property = shader ? shader_find_property(shader, node->string) : NULL};
    if (shader && !out->property) {
        report_add(json->report, DIAGNOSTIC_UNKNOWN_PARAMETER, json_key_place(json, node),
                   "%s has no parameter \"%s\"", shader->name, node->string);
        const char *nearest = shader_guess_property(shader, node->string);
        if (names_find(shader->keywords, node->string) >= 0)
            report_hint(json->report, "that is a keyword, and goes in \"keywords\"");
        else if (nearest)
            report_hint(json->report, "did you mean \"%s\"?", nearest);
    }
    matcher matcher = {json, json->report, node, out->property, &out->entry};
    if (!entry_read(&out->entry, json, node) || !out->property || !check_type(&matcher))
        return false;
    if (out->entry.type != VALUE_TEXTURE)
        return match_constant(&matcher);
    check_options(&matcher);
    return match_factor(&matcher) && check_layers(&matcher);
}

/* Returns whether the [Map] that owns this keyword has a texture. An invalid entry for it counts too, since
   that has already been reported. */
static bool has_texture(const document *document, const settings *settings, int keyword) {
    const property *property = settings->shader->properties.items;
    while (!(property->flags & PROPERTY_IS_MAP) || property->keyword != keyword)
        property++;
    const setting *setting = settings_find(settings, property);
    return setting ? setting->entry.type == VALUE_TEXTURE
                   : cJSON_GetObjectItemCaseSensitive(document->parameters, property->name) != NULL;
}

keyword_set match_keywords(const document *document, const settings *settings) {
    const json *json = &document->json;
    const shader *shader = settings->shader;
    keyword_set keywords = 0;
    for (const cJSON *node = document->keywords->child; node; node = node->next) {
        if (!cJSON_IsString(node))
            continue;
        int index = names_find(shader->keywords, node->valuestring);
        if (index < 0) {
            report_add(json->report, DIAGNOSTIC_UNKNOWN_KEYWORD, json_place(json, node),
                       "%s has no keyword \"%s\"", shader->name, node->valuestring);
            report_suggest(json->report, node->valuestring, shader->keywords);
        } else if (!(shader->map_keywords >> index & 1)) {
            keywords |= (keyword_set)1 << index;
        } else if (!has_texture(document, settings, index)) {
            report_add(json->report, DIAGNOSTIC_KEYWORD_WITHOUT_TEXTURE, json_place(json, node),
                       "%s is listed, but its parameter has no texture", node->valuestring);
        }
    }
    return keywords;
}

void match_opacity(const document *document, const definition *definition) {
    static const struct {
        const char *name;
        property_type type;
        int component;
    } OPACITY_PARAMETERS[] = {{"opacity", PROPERTY_FLOAT, 0}, {"albedo", PROPERTY_COLOR, 3}};
    const shader *shader = definition->settings.shader;
    /* After an error, the blend mode may be opaque only because it was misspelt. */
    if (!shader || document->json.report->errors ||
        states_resolve(&shader->states, &definition->states).blend_mode != HM_BLEND_MODE_OPAQUE)
        return;
    const cJSON *own_mode = cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(document->json.root, "states"), "blend_mode");
    for (size_t i = 0; i < COUNT_OF(OPACITY_PARAMETERS); i++) {
        const cJSON *node =
            cJSON_GetObjectItemCaseSensitive(document->parameters, OPACITY_PARAMETERS[i].name);
        node = node ? node : own_mode; /* an explicit opaque mode also hides an inherited opacity */
        const property *property = shader_find_property(shader, OPACITY_PARAMETERS[i].name);
        const setting *setting = node && property ? settings_find(&definition->settings, property) : NULL;
        if (!setting || setting->property->type != OPACITY_PARAMETERS[i].type)
            continue;
        bool is_map = setting->layers.count && OPACITY_PARAMETERS[i].type == PROPERTY_FLOAT;
        if (!is_map && setting->entry.numbers.floats[OPACITY_PARAMETERS[i].component] >= 1)
            continue;
        report_add(document->json.report, DIAGNOSTIC_OPACITY_IGNORED, json_key_place(&document->json, node),
                   "%s\"%s\" has no effect, since the blend mode is opaque",
                   OPACITY_PARAMETERS[i].component ? "the alpha of " : "", OPACITY_PARAMETERS[i].name);
        report_hint(document->json.report, "set \"blend_mode\" to \"alpha\" or \"mask\" in \"states\"");
    }
}

#include "shader/variant.h"

#include "core/json_write.h"
#include "core/names.h"

const struct coverage_source COVERAGE_SOURCES[COVERAGE_SOURCE_COUNT] = {
    {FEATURE_ALBEDO_COVERAGE, "albedo", "hm_coverage_albedo"},
    {FEATURE_OPACITY_COVERAGE, "opacity", "hm_coverage_opacity"},
    {FEATURE_CUTOFF_COVERAGE, "alpha_cutoff", "hm_coverage_alpha_cutoff"},
};

variant variant_from_names(const shader *shader, const hm_variant_desc *desc, report *report) {
    variant variant = {.shader = shader};
    const place whole = {.file = shader->path};
    for (uint32_t i = 0; i < desc->keyword_count; i++) {
        int index = names_find(shader->keywords, desc->keywords[i]);
        if (index >= 0) {
            variant.keywords |= (keyword_set)1 << index;
            continue;
        }
        report_add(report, DIAGNOSTIC_UNKNOWN_KEYWORD, whole, "%s has no keyword \"%s\"", shader->name,
                   desc->keywords[i]);
        report_suggest(report, desc->keywords[i], shader->keywords);
    }
    states states = shader->states;
    if (desc->blend_mode)
        fields_read_value(STATE_FIELDS, fields_find(STATE_FIELDS, "blend_mode", report, whole),
                          &(cJSON){.type = cJSON_String, .valuestring = (char *)desc->blend_mode}, &states,
                          report, whole);
    variant.blend_mode = states.blend_mode;
    return variant;
}

uint64_t variant_key(const variant *variant) {
    const uint64_t parts[] = {variant->shader->hash, variant->keywords, variant->blend_mode, variant->view,
                              variant->features};
    return hash_bytes(0, parts, sizeof parts);
}

bool variant_has_layer(const variant *variant, layer layer) {
    int keyword = names_find(variant->shader->keywords, LAYERS[layer].keyword);
    return variant->shader->layers >> layer & 1 && (keyword < 0 || variant->keywords >> keyword & 1);
}

bool variant_samples(const variant *variant, const property *property) {
    return property_is_texture(property) ||
           (property->flags & PROPERTY_IS_MAP && variant->keywords >> property->keyword & 1);
}

void variant_write_keywords(const shader *shader, keyword_set keywords, const char *key, buffer *json) {
    json_open(json, key, '[');
    for (size_t i = 0; shader->keywords[i]; i++)
        if (keywords >> i & 1)
            json_put_string(json, NULL, shader->keywords[i]);
    json_close(json, ']');
}

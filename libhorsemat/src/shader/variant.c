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
    return hash_bytes(hash_bytes(0, parts, sizeof parts), variant->sharing, sizeof variant->sharing);
}

bool variant_has_keyword(const variant *variant, const char *name) {
    int keyword = names_find(variant->shader->keywords, name);
    return keyword >= 0 && variant->keywords >> keyword & 1;
}

bool variant_has_layer(const variant *variant, layer layer) {
    int keyword = names_find(variant->shader->keywords, LAYERS[layer].keyword);
    return variant->shader->layers >> layer & 1 && (keyword < 0 || variant->keywords >> keyword & 1);
}

bool variant_samples(const variant *variant, const property *property) {
    return property_is_texture(property) ||
           (property->flags & PROPERTY_IS_MAP && variant->keywords >> property->keyword & 1);
}

static struct map_sharing sharing_of(const variant *variant, const property *property) {
    return property->flags & PROPERTY_IS_MAP ? variant->sharing[property->keyword] : (struct map_sharing){0};
}

const property *variant_sampler_owner(const variant *variant, const property *property) {
    size_t owner = sharing_of(variant, property).sampler;
    return owner ? &variant->shader->properties.items[owner - 1] : property;
}

const property *variant_texel_owner(const variant *variant, const property *property) {
    size_t owner = sharing_of(variant, property).texel;
    return owner ? &variant->shader->properties.items[owner - 1] : property;
}

bool variant_has_sampler(const variant *variant, const property *property) {
    return variant_samples(variant, property) && !sharing_of(variant, property).sampler;
}

void variant_share(variant *variant, const property *map, const property *owner,
                   const property *texel_owner) {
    const property *first = variant->shader->properties.items;
    variant->sharing[map->keyword] = (struct map_sharing){
        (uint8_t)(owner - first + 1), texel_owner == map ? 0 : (uint8_t)(texel_owner - first + 1)};
}

/* Finds the variant's own property of the same name, if that is a [Map] which has a texture. */
static const property *find_sampled_map(const variant *variant, const property *other) {
    const property *found = shader_find_property(variant->shader, other->name);
    return found && !property_is_texture(found) && variant_samples(variant, found) ? found : NULL;
}

variant variant_remap(const variant *old, const shader *fresh) {
    variant variant = {fresh, shader_remap_keywords(old->shader, old->keywords, fresh), old->blend_mode,
                       old->view, .features = old->features};
    for (size_t i = 0; i < old->shader->properties.count; i++) {
        const property *each = &old->shader->properties.items[i];
        const property *map = find_sampled_map(&variant, each);
        const property *owner = find_sampled_map(&variant, variant_sampler_owner(old, each));
        const property *texel_owner = find_sampled_map(&variant, variant_texel_owner(old, each));
        if (map && owner && texel_owner && owner < map && texel_owner <= map)
            variant_share(&variant, map, owner, texel_owner);
    }
    return variant;
}

void variant_write_keywords(const shader *shader, keyword_set keywords, const char *key, buffer *json) {
    json_open(json, key, '[');
    for (size_t i = 0; shader->keywords[i]; i++)
        if (keywords >> i & 1)
            json_put_string(json, NULL, shader->keywords[i]);
    json_close(json, ']');
}

#include "render/opacity_spec.h"

#include "core/map.h"
#include "shader/variant.h"

#include <string.h>

enum { ALPHA = 3 };

static const property *source_property(const instance *instance, size_t source) {
    const shader *shader = instance_shader(instance);
    return shader->is_builtin ? shader_find_property(shader, COVERAGE_SOURCES[source].property) : NULL;
}

static float source_factor(const instance *instance, size_t source) {
    const property *property = source_property(instance, source);
    const setting *setting = instance_setting(instance, property);
    return (setting ? &setting->entry.numbers : &property->default_value)
        ->floats[source == OPACITY_ALBEDO ? ALPHA : 0];
}

const setting *opacity_source(const instance *instance, size_t source) {
    hm_blend_mode mode = instance_states(instance).blend_mode;
    if (mode == HM_BLEND_MODE_OPAQUE || mode == HM_BLEND_MODE_PREMULTIPLIED ||
        (source == OPACITY_CUTOFF && mode != HM_BLEND_MODE_MASK))
        return NULL;
    const property *property = source_property(instance, source);
    const setting *setting = property ? instance_setting(instance, property) : NULL;
    if (!setting || !setting->layers.count || !(instance_keywords(instance) >> property->keyword & 1) ||
        setting->layers.items[setting->entry.layer]->native)
        return NULL;
    /* Albedo has no alpha if it reads a single channel. */
    return source == OPACITY_ALBEDO && fields_has(setting->entry.given, ENTRY_CHANNEL) ? NULL : setting;
}

/* Returns whether two maps have the same UV mapping. Their wrap modes may differ only if neither is
   transformed. */
static bool have_same_mapping(const entry *a, const entry *b) {
    const uv_transform *transform = &a->transform;
    bool is_plain = transform->rotation == 0;
    for (size_t axis = 0; axis < 2; axis++)
        is_plain &= transform->scale[axis] == 1 && transform->offset[axis] == 0;
    return entry_has_same_uvs(a, b) && (is_plain || (a->wrap[0] == b->wrap[0] && a->wrap[1] == b->wrap[1]));
}

opacity_spec opacity_spec_matching(const instance *instance, const entry *reference) {
    opacity_spec spec = {0};
    for (size_t i = 0; i < OPACITY_SOURCES; i++) {
        const setting *setting = opacity_source(instance, i);
        if (!setting)
            continue;
        const entry *entry = &setting->entry;
        if (!have_same_mapping(entry, reference)) {
            if (i == OPACITY_CUTOFF) /* without the cutoff, it is unknown which texels pass */
                return (opacity_spec){0};
            continue;
        }
        spec.textures[i] = setting->layers.items[entry->layer];
        spec.rule.sources[i] = (channel_options){
            .channel = i == OPACITY_ALBEDO ? ALPHA : (uint32_t)entry->channel,
            .invert = i != OPACITY_ALBEDO && entry->invert,
            .srgb = entry->srgb,
            .is_nearest = entry->filter == HM_FILTER_NEAREST,
            .repeats = {entry->wrap[0] == HM_WRAP_REPEAT, entry->wrap[1] == HM_WRAP_REPEAT}};
    }
    if (opacity_spec_first(&spec) < OPACITY_SOURCES &&
        instance_states(instance).blend_mode == HM_BLEND_MODE_MASK) {
        spec.rule.is_mask = true;
        spec.rule.factor = source_factor(instance, OPACITY_ALBEDO) * source_factor(instance, OPACITY_MAP);
        spec.rule.cutoff = source_factor(instance, OPACITY_CUTOFF);
    }
    return spec;
}

opacity_spec opacity_spec_for_map(const instance *instance, const setting *map) {
    const property *property = map->property;
    /* These maps are not weighted. The weights are stored in alpha, so a map that reads alpha cannot have
       them, and parallax reads the heights of transparent texels too. */
    if (!map->layers.count || map->layers.items[map->entry.layer]->native || map->entry.channel == ALPHA ||
        property == source_property(instance, OPACITY_MAP) ||
        property == source_property(instance, OPACITY_CUTOFF) || strcmp(property->name, "height") == 0)
        return (opacity_spec){0};
    return opacity_spec_matching(instance, &map->entry);
}

size_t opacity_spec_first(const opacity_spec *spec) {
    size_t first = 0;
    while (first < OPACITY_SOURCES && !spec->textures[first])
        first++;
    return first;
}

bool opacity_spec_equals(const opacity_spec *a, const opacity_spec *b) {
    bool is_same = hash_bytes(0, &a->rule, sizeof a->rule) == hash_bytes(0, &b->rule, sizeof b->rule);
    for (size_t i = 0; i < OPACITY_SOURCES; i++)
        is_same &= a->textures[i] == b->textures[i];
    return is_same;
}

uint64_t opacity_spec_stamp(const opacity_spec *spec) {
    uint64_t stamp = hash_bytes(0, &spec->rule, sizeof spec->rule);
    for (size_t i = 0; i < OPACITY_SOURCES; i++)
        stamp = hash_number(stamp, spec->textures[i] ? texture_stamp(spec->textures[i]) : 0);
    return stamp;
}

#include "material/instance.h"

#include <math.h>
#include <string.h>

static void finalize(void *self) {
    instance *instance = self;
    settings_free(&instance->overrides);
    object_release(instance->definition);
}

instance *instance_create(definition *definition) {
    instance *instance = object_create(definition->base.host, sizeof *instance, finalize);
    if (instance) {
        instance->definition = object_retain(definition);
        instance->definition_revision = definition->revision;
        instance->revision = 1;
        settings_change_shader(&instance->overrides, definition->settings.shader);
    }
    return instance;
}

void instance_sync(instance *instance) {
    if (instance->definition_revision == instance->definition->revision)
        return;
    instance->definition_revision = instance->definition->revision;
    instance->revision++;
    settings_change_shader(&instance->overrides, instance->definition->settings.shader);
}

const setting *instance_setting(const instance *instance, const property *property) {
    const setting *override = settings_find(&instance->overrides, property);
    return override ? override : settings_find(&instance->definition->settings, property);
}

keyword_set instance_keywords(const instance *instance) {
    const shader *shader = instance_shader(instance);
    keyword_set keywords = instance->definition->keywords;
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *property = &shader->properties.items[i];
        const setting *setting = instance_setting(instance, property);
        if (setting && setting->layers.count && property->flags & PROPERTY_IS_MAP)
            keywords |= (keyword_set)1 << property->keyword;
        if (setting && property->switch_name && !setting_is_default(setting))
            keywords |= (keyword_set)1 << property->switch_keyword;
    }
    return keywords;
}

states instance_states(const instance *instance) {
    return states_resolve(&instance_shader(instance)->states, &instance->definition->states);
}

hm_status instance_find_property(const instance *instance, const char *name, const property **property) {
    const shader *shader = instance_shader(instance);
    if ((*property = shader_find_property(shader, name)))
        return HM_OK;
    const char *nearest = shader_guess_property(shader, name);
    if (nearest)
        return FAIL(HM_ERROR_UNKNOWN_PARAMETER, "%s has no parameter \"%s\"; did you mean \"%s\"?",
                    shader->name, name, nearest);
    return FAIL(HM_ERROR_UNKNOWN_PARAMETER, "%s has no parameter \"%s\"", shader->name, name);
}

static hm_status fail_type(const property *property, const char *given) {
    return FAIL(HM_ERROR_WRONG_TYPE, "\"%s\" is a %s, and cannot take %s", property->name,
                property_type_of(property->type)->name, given);
}

static hm_status override(instance *instance, setting *setting) {
    instance->revision++;
    return settings_put(&instance->overrides, setting) ? HM_OK : FAIL_MEMORY();
}

static hm_status override_in_range(instance *instance, setting *setting) {
    if (property_find_out_of_range(setting->property, &setting->entry.numbers) < 0)
        return override(instance, setting);
    arena arena = {.host = instance->base.host};
    status_set_message("\"%s\" must be %s", setting->property->name,
                       property_describe_range(setting->property, &arena));
    arena_free(&arena);
    return HM_ERROR_OUT_OF_RANGE;
}

/* Returns whether `count` numbers can be set or read. A colour may leave out its alpha, and the factor of a
   normal map may be one number. */
static bool takes_count(const property *property, const setting *current, size_t count) {
    bool has_texture = current && current->layers.count;
    bool is_rgb = property->type == PROPERTY_COLOR && count == 3;
    bool is_strength = has_texture && property->flags & PROPERTY_IS_NORMAL && count == 1;
    return count > 0 && (count == property_type_of(property->type)->words || is_rgb || is_strength);
}

/* Overrides a setting that has a texture with a copy that has a different factor. */
static hm_status set_factor(instance *instance, const setting *current, const float *values, size_t count) {
    setting setting = {.property = current->property, .entry = current->entry};
    setting.entry.given |= 1U << ENTRY_FACTOR;
    float *factor = setting.entry.numbers.floats;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return FAIL(HM_ERROR_OUT_OF_RANGE, "the factor of \"%s\" must be finite", setting.property->name);
        factor[i] = values[i];
    }
    for (size_t i = count; i < 4; i++)
        factor[i] = count == 1 ? values[0] : 1;
    for (size_t i = 0; i < current->layers.count; i++) {
        if (!setting_add_layer(instance->base.host, &setting, object_retain(current->layers.items[i]))) {
            setting_free(instance->base.host, &setting);
            return FAIL_MEMORY();
        }
    }
    return override(instance, &setting);
}

hm_status instance_set_floats(instance *instance, const property *property, const float *values,
                              size_t count) {
    const setting *current = instance_setting(instance, property);
    if (property_is_integer(property) || !takes_count(property, current, count))
        return fail_type(property, count == 1 ? "one float" : "that many floats");
    if (current && current->layers.count)
        return set_factor(instance, current, values, count);
    setting setting = setting_constant(property);
    setting.entry.numbers.floats[3] = 1;
    memcpy(setting.entry.numbers.floats, values, count * sizeof *values);
    return override_in_range(instance, &setting);
}

hm_status instance_set_integer(instance *instance, const property *property, int32_t value) {
    if (!property_is_integer(property))
        return fail_type(property, "an integer");
    setting setting = setting_constant(property);
    setting.entry.numbers.integer = property->type == PROPERTY_BOOL ? value != 0 : value;
    return override_in_range(instance, &setting);
}

hm_status instance_set_texture(instance *instance, const property *property, texture *texture) {
    if (!property_takes_texture(property))
        return fail_type(property, "one image");
    if (!texture && property_is_texture(property))
        return fail_type(property, "a null texture");
    if (!texture) {
        setting constant = setting_constant(property);
        return override(instance, &constant);
    }
    setting setting = setting_texture(property);
    const struct setting *current = instance_setting(instance, property);
    if (current && current->layers.count)
        setting.entry = current->entry;
    setting.entry.layer = 0;
    setting.entry.given &= ~(1U << ENTRY_LAYER);
    if (!setting_add_layer(instance->base.host, &setting, object_retain(texture)))
        return FAIL_MEMORY();
    return override(instance, &setting);
}

hm_status instance_get_numbers(const instance *instance, const property *property, bool is_integer,
                               void *values, size_t count) {
    const setting *setting = instance_setting(instance, property);
    if (is_integer != property_is_integer(property) || !takes_count(property, setting, count))
        return FAIL(HM_ERROR_WRONG_TYPE, "\"%s\" is a %s", property->name,
                    property_type_of(property->type)->name);
    memcpy(values, setting ? &setting->entry.numbers : &property->default_value, count * sizeof(float));
    return HM_OK;
}

hm_status instance_set_all(instance *instance, settings *settings) {
    if (!ARRAY_RESERVE(instance->base.host, instance->overrides.list,
                       instance->overrides.list.count + settings->list.count))
        return FAIL_MEMORY();
    while (settings->list.count)
        TRY(override(instance, &settings->list.items[--settings->list.count]));
    return HM_OK;
}

hm_status instance_reset(instance *instance, const char *name) {
    const property *property = NULL;
    if (name)
        TRY(instance_find_property(instance, name, &property));
    settings_remove(&instance->overrides, property);
    instance->revision++;
    return HM_OK;
}

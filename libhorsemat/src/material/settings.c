#include "material/settings.h"

#include <string.h>

setting setting_constant(const property *property) {
    setting setting = {.property = property, .entry = entry_default(entry_constant_type(property))};
    setting.entry.numbers = property->default_value;
    return setting;
}

setting setting_texture(const property *property) {
    setting setting = {.property = property, .entry = entry_default(VALUE_TEXTURE)};
    setting.entry.numbers = (property_value){.floats = {1, 1, 1, 1}};
    setting.entry.srgb = property_is_srgb(property);
    return setting;
}

bool setting_is_default(const setting *setting) {
    size_t size = sizeof(float) * property_type_of(setting->property->type)->words;
    return !setting->layers.count &&
           memcmp(setting->entry.numbers.floats, setting->property->default_value.floats, size) == 0;
}

bool setting_add_layer(const host *host, setting *setting, texture *texture) {
    if (texture && ARRAY_PUSH(host, setting->layers, texture))
        return true;
    object_release(texture);
    return false;
}

void setting_free(const host *host, setting *setting) {
    for (size_t i = 0; i < setting->layers.count; i++)
        object_release(setting->layers.items[i]);
    host_free(host, setting->layers.items);
}

const setting *settings_find(const settings *settings, const property *property) {
    for (size_t i = 0; i < settings->list.count; i++)
        if (settings->list.items[i].property == property)
            return &settings->list.items[i];
    return NULL;
}

bool settings_put(settings *settings, setting *setting) {
    const host *host = settings->shader->base.host;
    settings_remove(settings, setting->property);
    if (ARRAY_PUSH(host, settings->list, *setting))
        return true;
    setting_free(host, setting);
    return false;
}

static void remove_at(settings *settings, size_t index) {
    setting_free(settings->shader->base.host, &settings->list.items[index]);
    settings->list.items[index] = settings->list.items[--settings->list.count];
}

void settings_remove(settings *settings, const property *property) {
    for (size_t i = settings->list.count; i-- > 0;)
        if (!property || settings->list.items[i].property == property)
            remove_at(settings, i);
}

static bool fits(const setting *setting, const property *property) {
    if (!property || property->type != setting->property->type)
        return false;
    return setting->layers.count ? property_takes_texture(property)
                                 : property_find_out_of_range(property, &setting->entry.numbers) < 0;
}

void settings_change_shader(settings *settings, shader *shader) {
    if (shader == settings->shader)
        return;
    for (size_t i = settings->list.count; i-- > 0;) {
        setting *setting = &settings->list.items[i];
        const property *property = shader_find_property(shader, setting->property->name);
        if (!fits(setting, property)) {
            remove_at(settings, i);
            continue;
        }
        setting->property = property;
        if (!fields_has(setting->entry.given, ENTRY_SRGB))
            setting->entry.srgb = property_is_srgb(property);
    }
    object_release(settings->shader);
    settings->shader = object_retain(shader);
}

void settings_free(settings *settings) {
    if (!settings->shader)
        return;
    settings_remove(settings, NULL);
    host_free(settings->shader->base.host, settings->list.items);
    object_release(settings->shader);
    *settings = (struct settings){0};
}

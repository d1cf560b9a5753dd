#include "material/definition.h"

static void finalize(void *self) {
    definition *definition = self;
    settings_free(&definition->settings);
    object_release(definition->record);
    for (size_t i = 0; i < definition->ancestors.count; i++)
        host_free(definition->base.host, definition->ancestors.items[i]);
    host_free(definition->base.host, definition->ancestors.items);
    host_free(definition->base.host, definition->name);
}

definition *definition_create(const host *host) {
    return object_create(host, sizeof(definition), finalize);
}

bool definition_add_ancestor(definition *definition, const char *path) {
    char *copy = host_copy_string(definition->base.host, path);
    if (copy && ARRAY_PUSH(definition->base.host, definition->ancestors, copy))
        return true;
    host_free(definition->base.host, copy);
    return false;
}

void definition_set_shader(definition *definition, shader *shader) {
    definition->keywords = shader_remap_keywords(definition->settings.shader, definition->keywords, shader) &
                           ~shader->map_keywords;
    settings_change_shader(&definition->settings, shader);
}

void definition_replace(definition *definition, struct definition *fresh) {
    struct definition old = *definition, swapped = *fresh;
    swapped.base = old.base;
    swapped.revision = old.revision + 1;
    swapped.is_listed = old.is_listed;
    old.base = fresh->base;
    *definition = swapped;
    *fresh = old;
    object_release(fresh);
}

#include "material/definition.h"

#include "core/names.h"

static void finish(void *self) {
    definition *definition = self;
    settings_free(&definition->settings);
    for (size_t i = 0; i < definition->ancestors.count; i++)
        host_free(definition->base.host, definition->ancestors.items[i]);
    host_free(definition->base.host, definition->ancestors.items);
    host_free(definition->base.host, definition->name);
}

definition *definition_create(const host *host) {
    return object_create(host, sizeof(definition), finish);
}

bool definition_add_ancestor(definition *definition, const char *path) {
    char *copy = host_copy_string(definition->base.host, path);
    if (copy && ARRAY_PUSH(definition->base.host, definition->ancestors, copy))
        return true;
    host_free(definition->base.host, copy);
    return false;
}

void definition_set_shader(definition *definition, shader *shader) {
    keyword_set kept = 0;
    for (int i = 0; i < SHADER_MAX_KEYWORDS; i++) {
        int index = definition->keywords >> i & 1
                        ? names_find(shader->keywords, definition->settings.shader->keywords[i])
                        : -1;
        if (index >= 0)
            kept |= (keyword_set)1 << index;
    }
    definition->keywords = kept & ~shader->map_keywords;
    settings_adopt(&definition->settings, shader);
}

void definition_replace(definition *definition, struct definition *fresh) {
    struct definition old = *definition, swapped = *fresh;
    swapped.base = old.base;
    swapped.revision = old.revision + 1;
    old.base = fresh->base;
    *definition = swapped;
    *fresh = old;
    object_release(fresh);
}

#include "asset/assets.h"

#include "shader/builtin.h"

/* When the cache holds more shaders than this, it evicts those that no material uses. */
enum { MAX_CACHED_SHADERS = 256 };

void assets_init(assets *assets, const host *host) {
    *assets = (struct assets){.host = host, .shaders = {.host = host}, .named_textures = {.host = host}};
}

void assets_free(assets *assets) {
    map_drop(&assets->shaders, object_drop, NULL);
    map_free(&assets->shaders);
    map_free(&assets->named_textures);
    while (assets->definitions.count)
        object_release_weak(assets->definitions.items[--assets->definitions.count]);
    host_free(assets->host, assets->definitions.items);
    assets->definitions.items = NULL;
    assets->definitions.capacity = 0;
}

static bool drop_if_unused(void *value, void *user) {
    return ((object *)value)->strong == 1 && object_drop(value, user);
}

shader *assets_shader(assets *assets, const char *path, include_paths paths, report *report) {
    if (builtin_is_shader(path))
        paths = (include_paths){0};
    uint64_t key = hash_string(paths.boundary ? paths.boundary->hash : 0, path);
    for (size_t i = 0; i < paths.count; i++)
        key = hash_string(key, paths.folders[i]);
    shader *known = map_get(&assets->shaders, key);
    if (known && shader_is_current(known))
        return object_retain(known);
    map_remove(&assets->shaders, key);
    object_release(known);
    if (assets->shaders.count >= MAX_CACHED_SHADERS)
        map_drop(&assets->shaders, drop_if_unused, NULL);

    shader *shader = shader_load(assets->host, path, NULL, paths, report);
    if (shader && map_put(&assets->shaders, key, shader))
        object_retain(shader);
    return shader;
}

void assets_share_shaders(assets *assets, const struct assets *from) {
    for (size_t i = 0; i < from->shaders.capacity; i++) {
        const map_slot *slot = &from->shaders.slots[i];
        shader *replaced = slot->value ? map_get(&assets->shaders, slot->key) : NULL;
        if (slot->value && map_put(&assets->shaders, slot->key, slot->value)) {
            object_retain(slot->value);
            object_release(replaced);
        }
    }
    if (assets->shaders.count > MAX_CACHED_SHADERS)
        map_drop(&assets->shaders, drop_if_unused, NULL);
}

hm_status assets_name_texture(assets *assets, texture *texture) {
    return map_put(&assets->named_textures, hash_string(0, texture->name), texture) ? HM_OK : FAIL_MEMORY();
}

void assets_forget_texture(assets *assets, const texture *texture) {
    if (texture->name && assets_named_texture(assets, texture->name) == texture)
        map_remove(&assets->named_textures, hash_string(0, texture->name));
}

texture *assets_named_texture(const assets *assets, const char *name) {
    return map_get(&assets->named_textures, hash_string(0, name));
}

bool assets_retain_named_textures(assets *assets, const struct assets *from) {
    for (size_t i = 0; i < from->named_textures.capacity; i++) {
        texture *each = from->named_textures.slots[i].value;
        if (each && assets_name_texture(assets, each) != HM_OK)
            return false;
        object_retain(each);
    }
    return true;
}

void assets_release_named_textures(assets *assets) {
    map_drop(&assets->named_textures, object_drop, NULL);
}

static void remove_dead_definitions(assets *assets) {
    size_t kept = 0;
    for (size_t i = 0; i < assets->definitions.count; i++) {
        definition *each = assets->definitions.items[i];
        if (object_is_alive(each))
            assets->definitions.items[kept++] = each;
        else
            object_release_weak(each);
    }
    assets->definitions.count = kept;
}

bool assets_list_definition(assets *assets, definition *definition) {
    if (definition->is_listed)
        return true;
    if (assets->definitions.count == assets->definitions.capacity) {
        remove_dead_definitions(assets);
        if (!ARRAY_RESERVE(assets->host, assets->definitions, 2 * assets->definitions.count + 1))
            return false;
    }
    assets->definitions.items[assets->definitions.count++] = object_retain_weak(definition);
    definition->is_listed = true;
    return true;
}

#include "asset/assets.h"

#include "core/names.h"
#include "shader/builtin.h"

/* Past this many, the shaders that no material uses are let go. */
enum { SHADERS_KEPT = 256 };

void assets_init(assets *assets, const host *host) {
    *assets = (struct assets){.host = host, .shaders = {.host = host}, .named_textures = {.host = host}};
}

void assets_free(assets *assets) {
    map_drop(&assets->shaders, object_drop, NULL);
    map_free(&assets->shaders);
    map_free(&assets->named_textures);
}

static bool drop_if_unused(void *value, void *user) {
    return ((object *)value)->strong == 1 && object_drop(value, user);
}

shader *assets_shader(assets *assets, const char *path, include_paths paths, report *report) {
    if (names_find(builtin_shader_names(), path) >= 0)
        paths.count = 0;
    uint64_t key = hash_string(0, path);
    for (size_t i = 0; i < paths.count; i++)
        key = hash_string(key, paths.folders[i]);
    shader *known = map_get(&assets->shaders, key);
    if (known && shader_is_current(known))
        return object_retain(known);
    map_remove(&assets->shaders, key);
    object_release(known);
    if (assets->shaders.count >= SHADERS_KEPT)
        map_drop(&assets->shaders, drop_if_unused, NULL);

    shader *shader = shader_load(assets->host, path, NULL, paths, report);
    if (shader && map_put(&assets->shaders, key, shader))
        object_retain(shader);
    return shader;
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

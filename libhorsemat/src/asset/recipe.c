#include "asset/recipe.h"

#include "core/files.h"
#include "core/path.h"

static void finish(void *self) {
    recipe *recipe = self;
    object_release(recipe->shader);
    host_free(recipe->base.host, recipe->documents.items);
    host_free(recipe->base.host, recipe->pictures.items);
    arena_free(&recipe->arena);
}

/* The folders of a host's own file are the host's too. */
static const char *keep_folder(arena *arena, const char *folder, const char *document) {
    return path_is_absolute(document) ? path_absolute(arena, folder) : arena_string(arena, folder);
}

recipe *recipe_create(loader *loader, const char *path, const char *text) {
    recipe *recipe = object_create(loader->assets->host, sizeof *recipe, finish);
    if (!recipe)
        return NULL;
    arena *arena = &recipe->arena;
    *arena = (struct arena){.host = recipe->base.host};
    path = files_lasting_path(arena, path);
    size_t count = loader->include_paths.count;
    const char **folders = count ? arena_alloc(arena, count * sizeof *folders) : NULL;
    for (size_t i = 0; folders && i < count; i++)
        folders[i] = keep_folder(arena, loader->include_paths.folders[i], path);
    recipe->desc = (hm_load_desc){
        .path = path,
        .text = text ? arena_string(arena, text) : NULL,
        .root = loader->is_root_known ? keep_folder(arena, loader->root, path) : NULL,
        .include_paths = folders,
        .include_path_count = (uint32_t)count,
        .missing_texture = loader->stands_in ? HM_MISSING_TEXTURE_MAGENTA : HM_MISSING_TEXTURE_ERROR};
    return recipe;
}

void recipe_add(recipe *recipe, dependencies *list, const char *path, uint64_t stamp) {
    const dependency file = {files_lasting_path(&recipe->arena, path), NULL, stamp};
    recipe->arena.failed |= !ARRAY_PUSH(recipe->base.host, *list, file);
}

static uint64_t stamp_of(const host *host, uint64_t hash, const dependencies *list, bool is_now) {
    for (size_t i = 0; i < list->count; i++)
        hash = hash_number(hash, is_now ? files_stat(host, list->items[i].path).stamp : list->items[i].stamp);
    return hash;
}

uint64_t recipe_stamp(const recipe *recipe, bool of_pictures, bool is_now) {
    const host *host = recipe->base.host;
    if (of_pictures)
        return stamp_of(host, 0, &recipe->pictures, is_now);
    return stamp_of(host, stamp_of(host, 0, &recipe->documents, is_now), &recipe->shader->dependencies,
                    is_now);
}

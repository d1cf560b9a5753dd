#include "asset/load_record.h"

#include "core/files.h"
#include "core/path.h"

static void finalize(void *self) {
    load_record *record = self;
    object_release(record->shader);
    object_release(record->boundary);
    host_free(record->base.host, record->documents.items);
    host_free(record->base.host, record->textures.items);
    arena_free(&record->arena);
}

/* Copies a folder's path, and makes it absolute unless the document is in the host's virtual file system. */
static const char *copy_folder(const loader *loader, arena *arena, const char *folder, const char *document) {
    return path_is_absolute(document) ? path_join(arena, loader->current_folder, folder)
                                      : arena_string(arena, folder);
}

load_record *load_record_create(loader *loader, const char *path, const char *text) {
    load_record *record = object_create(loader->assets->host, sizeof *record, finalize);
    if (!record)
        return NULL;
    arena *arena = &record->arena;
    *arena = (struct arena){.host = record->base.host};
    record->boundary = object_retain(loader->boundary);
    path = files_stable_path(arena, path);
    size_t count = loader->include_paths.count;
    const char **folders = count ? arena_alloc(arena, count * sizeof *folders) : NULL;
    for (size_t i = 0; folders && i < count; i++)
        folders[i] = copy_folder(loader, arena, loader->include_paths.folders[i], path);
    record->desc = (hm_load_desc){
        .path = path,
        .text = text ? arena_string(arena, text) : NULL,
        .root = loader->is_root_known ? copy_folder(loader, arena, loader->root, path) : NULL,
        .include_paths = folders,
        .include_path_count = (uint32_t)count,
        .missing_texture = loader->uses_placeholder ? HM_MISSING_TEXTURE_MAGENTA : HM_MISSING_TEXTURE_ERROR};
    return record;
}

void load_record_add(load_record *record, dependencies *list, const char *path, uint64_t stamp) {
    const dependency file = {files_stable_path(&record->arena, path), NULL, stamp};
    record->arena.failed |= !ARRAY_PUSH(record->base.host, *list, file);
}

static uint64_t hash_stamps(const host *host, uint64_t hash, const dependencies *list, stamp_time time) {
    for (size_t i = 0; i < list->count; i++) {
        const dependency *file = &list->items[i];
        hash = hash_number(hash, time == STAMPS_NOW ? files_stat(host, file->path).stamp : file->stamp);
    }
    return hash;
}

uint64_t load_record_source_stamp(const load_record *record, stamp_time time) {
    const uint64_t documents = hash_stamps(record->base.host, 0, &record->documents, time);
    return hash_stamps(record->base.host, documents, &record->shader->dependencies, time);
}

uint64_t load_record_texture_stamp(const load_record *record, stamp_time time) {
    return hash_stamps(record->base.host, 0, &record->textures, time);
}

#include "core/disk_cache.h"

#include "core/map.h"
#include "core/os.h"
#include "core/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".hmcache"

enum { FOLDER_LIMIT = 512 << 20 };

typedef struct listed_file {
    const char *path;
    os_file_info info;
} listed_file;

typedef struct listing {
    arena *arena;
    const char *folder;
    ARRAY(listed_file) files;
} listing;

static const char *path_of(arena *arena, const char *folder, uint64_t key) {
    return arena_format(arena, "%s/%016" PRIx64 SUFFIX, folder, hash_number(BUILD_HASH, key));
}

bool disk_cache_get(const char *folder, uint64_t key, buffer *contents) {
    if (!folder || !*folder)
        return false;
    arena arena = {.host = contents->host};
    const char *path = path_of(&arena, folder, key);
    uint64_t checksum;
    bool is_sound = os_read_file(path, FOLDER_LIMIT, contents) == HM_OK && contents->size >= sizeof checksum;
    if (is_sound) {
        size_t size = contents->size - sizeof checksum;
        memcpy(&checksum, contents->data + size, sizeof checksum);
        buffer_truncate(contents, size);
        is_sound = checksum == hash_bytes(key, contents->data, size);
    }
    if (is_sound)
        os_touch_file(path);
    else
        buffer_free(contents);
    arena_free(&arena);
    return is_sound;
}

/* Only our own files count, with the drafts that a killed process left of them. */
static hm_status list_file(void *user, const char *name) {
    listing *listing = user;
    if (!strstr(name, SUFFIX))
        return HM_OK;
    listed_file file = {.path = path_join(listing->arena, listing->folder, name)};
    file.info = os_stat(file.path);
    return ARRAY_PUSH(listing->arena->host, listing->files, file) ? HM_OK : HM_ERROR_OUT_OF_MEMORY;
}

static int newest_first(const void *a, const void *b) {
    int64_t x = ((const listed_file *)a)->info.modified, y = ((const listed_file *)b)->info.modified;
    return (x < y) - (x > y);
}

static void trim(arena *arena, const char *folder) {
    listing listing = {.arena = arena, .folder = folder};
    if (os_list_folder(folder, list_file, &listing) == HM_OK && listing.files.count) {
        qsort(listing.files.items, listing.files.count, sizeof(listed_file), newest_first);
        for (uint64_t i = 0, total = 0; i < listing.files.count; i++)
            if ((total += listing.files.items[i].info.size) > FOLDER_LIMIT)
                os_remove_file(listing.files.items[i].path);
    }
    host_free(arena->host, listing.files.items);
}

static void make_folders(arena *arena, const char *folder) {
    if (*folder && os_stat(folder).kind == OS_NOTHING) {
        make_folders(arena, path_folder(arena, folder));
        os_make_folder(folder);
    }
}

void disk_cache_put(const host *host, const char *folder, uint64_t key, const void *data, size_t size) {
    if (!folder || !*folder)
        return;
    arena arena = {.host = host};
    buffer file = {.host = host};
    uint64_t checksum = hash_bytes(key, data, size);
    char *bytes = buffer_extend(&file, size + sizeof checksum);
    const char *path = path_of(&arena, folder, key);
    if (bytes && !arena.failed) {
        memcpy(bytes, data, size);
        memcpy(bytes + size, &checksum, sizeof checksum);
        make_folders(&arena, folder);
        if (os_replace_file(host, path, file.data, file.size) == HM_OK)
            trim(&arena, folder);
        else
            host_log(host, HM_SEVERITY_INFO, "cannot write to the cache in %s: %s", folder, status_message());
    }
    buffer_free(&file);
    arena_free(&arena);
}

#include "core/disk_cache.h"

#include "core/map.h"
#include "core/os.h"
#include "core/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".hmcache"

/* Listing the folder is slow, so it is trimmed only about once for every 1/TRIMS of its limit that is
   written. Each file counts as at least MIN_COST bytes. */
enum { DEFAULT_LIMIT_MB = 2048, MAX_ENTRY = 128 << 20, MIN_COST = 4096, TRIMS = 32 };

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
    bool is_valid = os_read_file(path, MAX_ENTRY, contents) == HM_OK && contents->size >= sizeof checksum;
    if (is_valid) {
        size_t size = contents->size - sizeof checksum;
        memcpy(&checksum, contents->data + size, sizeof checksum);
        buffer_truncate(contents, size);
        is_valid = checksum == hash_bytes(key, contents->data, size);
    }
    if (is_valid)
        os_touch_file(path);
    else
        buffer_free(contents);
    arena_free(&arena);
    return is_valid;
}

/* Adds a file to the listing if it is a cache entry, or a temporary file that a killed process left
   behind. */
static hm_status list_file(void *user, os_folder_entry entry) {
    const char *name = entry.name;
    listing *listing = user;
    if (!path_has_suffix(name, SUFFIX) && !path_has_suffix(name, OS_TEMPORARY_SUFFIX))
        return HM_OK;
    listed_file file = {.path = path_join(listing->arena, listing->folder, name)};
    file.info = os_stat(file.path);
    return ARRAY_PUSH(listing->arena->host, listing->files, file) ? HM_OK : HM_ERROR_OUT_OF_MEMORY;
}

static int newest_first(const void *a, const void *b) {
    int64_t x = ((const listed_file *)a)->info.modified, y = ((const listed_file *)b)->info.modified;
    return (x < y) - (x > y);
}

static uint64_t folder_limit(void) {
    const char *given = os_variable("HORSEMAT_CACHE_MB"), *rest = NULL;
    double megabytes = given ? os_parse_number(given, &rest) : 0;
    const bool is_valid = rest && !*rest && megabytes >= 0 && megabytes < 1e9;
    return (uint64_t)((is_valid ? megabytes : DEFAULT_LIMIT_MB) * (1 << 20));
}

static void trim(arena *arena, const char *folder, uint64_t limit) {
    listing listing = {.arena = arena, .folder = folder};
    if (os_list_folder(folder, list_file, &listing) == HM_OK && listing.files.count) {
        qsort(listing.files.items, listing.files.count, sizeof(listed_file), newest_first);
        uint64_t total = 0;
        for (size_t i = 0; i < listing.files.count; i++) {
            total += MAX(listing.files.items[i].info.size, MIN_COST);
            if (total > limit - limit / 8) /* leave room for what is written before the next trim */
                os_remove_file(listing.files.items[i].path);
        }
    }
    host_free(arena->host, listing.files.items);
}

/* Decides at random, with a chance that is proportional to the entry's size. The checksum serves as the
   random number, so processes need not share a counter. */
static bool is_time_to_trim(uint64_t checksum, size_t size, uint64_t limit) {
    return checksum % (limit / TRIMS + 1) < MAX(size, MIN_COST);
}

static void make_folders(arena *arena, const char *folder) {
    if (*folder && strlen(folder) < PATH_MAX_LENGTH && os_stat(folder).kind == OS_NOTHING) {
        make_folders(arena, path_folder(arena, folder));
        os_make_folder(folder);
    }
}

void disk_cache_put(const host *host, const char *folder, uint64_t key, const void *data, size_t size,
                    const void *tail, size_t tail_size) {
    uint64_t limit = folder_limit();
    if (!folder || !*folder || size > limit / 2)
        return;
    arena arena = {.host = host};
    buffer file = {.host = host};
    buffer_extend(&file, size + tail_size + sizeof key); /* reserve the whole size at once */
    buffer_truncate(&file, 0);
    buffer_add_bytes(&file, size ? data : "", size);
    buffer_add_bytes(&file, tail_size ? tail : "", tail_size);
    uint64_t checksum = hash_bytes(key, file.data, file.size);
    buffer_add_bytes(&file, &checksum, sizeof checksum);
    const char *path = path_of(&arena, folder, key);
    if (!file.failed && !arena.failed) {
        make_folders(&arena, folder);
        if (os_replace_file(host, path, file.data, file.size) != HM_OK)
            host_log(host, HM_SEVERITY_INFO, "cannot write to the cache in %s: %s", folder, status_message());
        else if (is_time_to_trim(checksum, size, limit))
            trim(&arena, folder, limit);
    }
    buffer_free(&file);
    arena_free(&arena);
}

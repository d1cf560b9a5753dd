#include "asset/path_case.h"

#include "core/names.h"
#include "core/os.h"
#include "core/path.h"

#include <string.h>

/* The index stores each name under two keys: its exact spelling, and its lower-case form. A lower-case key
   that several names share holds "". A folder that has been listed is stored under its identity. */
typedef struct listing {
    case_index *case_index;
    uint64_t folder;
} listing;

static uint64_t folded_key(uint64_t folder, const char *name) {
    uint64_t key = ~folder;
    for (; *name; name++)
        key = hash_number(key, (uint8_t)names_lower(*name));
    return key;
}

static void index_name(case_index *case_index, uint64_t key, const char *name) {
    case_index->arena.failed |= !map_put(&case_index->names, key, (void *)name);
}

static hm_status add_name(void *user, os_folder_entry entry) {
    const char *name = entry.name;
    const listing *listing = user;
    case_index *case_index = listing->case_index;
    uint64_t folded = folded_key(listing->folder, name);
    name = arena_string(&case_index->arena, name);
    index_name(case_index, hash_string(listing->folder, name), name);
    index_name(case_index, folded, map_get(&case_index->names, folded) ? "" : name);
    return HM_OK;
}

static const char *find_name(case_index *case_index, const char *folder, const char *name) {
    listing listing = {case_index, os_stat(folder).identity};
    if (!map_get(&case_index->names, listing.folder)) {
        index_name(case_index, listing.folder, "");
        (void)os_list_folder(folder, add_name, &listing);
    }
    const char *found = map_get(&case_index->names, hash_string(listing.folder, name));
    found = found ? found : map_get(&case_index->names, folded_key(listing.folder, name));
    return found && *found ? found : NULL;
}

const char *path_case_on_disk(case_index *case_index, arena *arena, const char *folder, const char *written) {
    char *on_disk = path_is_plausible(written) ? arena_alloc(arena, strlen(written) + 1) : NULL;
    size_t root = path_root_length(written);
    if (on_disk)
        memcpy(on_disk, written, root);
    for (size_t at = root; on_disk && written[at];) {
        size_t length = written[at] == '/' ? 1 : strcspn(written + at, "/");
        const char *step = arena_copy(arena, written + at, length);
        if (strcmp(step, "/") != 0 && strcmp(step, ".") != 0 && strcmp(step, "..") != 0) {
            const char *here = path_join(arena, folder, on_disk);
            step = find_name(case_index, *here ? here : ".", step);
        }
        if (!step || strlen(step) != length)
            return NULL;
        memcpy(on_disk + at, step, length);
        at += length;
    }
    return on_disk;
}

bool path_case_is_ignored(arena *arena, const char *folder, const char *written) {
    char *other = arena_alloc(arena, strlen(written) + 1);
    if (!other)
        return false;
    for (size_t i = 0; written[i]; i++) {
        other[i] = names_lower(written[i]);
        if (other[i] == written[i])
            other[i] = names_upper(written[i]);
    }
    return os_stat(path_join(arena, folder, other)).kind == OS_FILE;
}

void case_index_free(case_index *case_index) {
    map_free(&case_index->names);
    arena_free(&case_index->arena);
}

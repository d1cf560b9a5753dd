#include "asset/spelling.h"

#include "core/names.h"
#include "core/os.h"
#include "core/path.h"

#include <string.h>

/* The table holds each name under its exact key and its folded key, and each listed folder under its
   identity. A folded key that several names share holds "". */
typedef struct listing {
    spelling *spelling;
    uint64_t folder;
} listing;

static uint64_t folded_key(uint64_t folder, const char *name) {
    uint64_t key = ~folder;
    for (; *name; name++)
        key = hash_number(key, (uint8_t)names_lower(*name));
    return key;
}

static void remember(spelling *spelling, uint64_t key, const char *name) {
    spelling->arena.failed |= !map_put(&spelling->names, key, (void *)name);
}

static hm_status add_name(void *user, const char *name) {
    const listing *listing = user;
    spelling *spelling = listing->spelling;
    uint64_t folded = folded_key(listing->folder, name);
    name = arena_string(&spelling->arena, name);
    remember(spelling, hash_string(listing->folder, name), name);
    remember(spelling, folded, map_get(&spelling->names, folded) ? "" : name);
    return HM_OK;
}

static const char *find_name(spelling *spelling, const char *folder, const char *name) {
    listing listing = {spelling, os_stat(folder).identity};
    if (!map_get(&spelling->names, listing.folder)) {
        remember(spelling, listing.folder, "");
        (void)os_list_folder(folder, add_name, &listing);
    }
    const char *found = map_get(&spelling->names, hash_string(listing.folder, name));
    found = found ? found : map_get(&spelling->names, folded_key(listing.folder, name));
    return found && *found ? found : NULL;
}

const char *spelling_on_disk(spelling *spelling, arena *arena, const char *folder, const char *written) {
    char *spelt = path_is_plausible(written) ? arena_alloc(arena, strlen(written) + 1) : NULL;
    for (size_t at = 0; spelt && written[at];) {
        size_t length = written[at] == '/' ? 1 : strcspn(written + at, "/");
        const char *step = arena_copy(arena, written + at, length);
        if (strcmp(step, "/") != 0 && strcmp(step, ".") != 0 && strcmp(step, "..") != 0) {
            const char *here = path_join(arena, folder, spelt);
            step = find_name(spelling, *here ? here : ".", step);
        }
        if (!step || strlen(step) != length)
            return NULL;
        memcpy(spelt + at, step, length);
        at += length;
    }
    return spelt;
}

bool spelling_is_lax(arena *arena, const char *folder, const char *written) {
    char *other = arena_alloc(arena, strlen(written) + 1);
    for (size_t i = 0; other && written[i]; i++)
        other[i] = (char)(names_lower(written[i]) ^ names_upper(written[i]) ^ written[i]);
    return other && os_stat(path_join(arena, folder, other)).kind == OS_FILE;
}

void spelling_free(spelling *spelling) {
    map_free(&spelling->names);
    arena_free(&spelling->arena);
}

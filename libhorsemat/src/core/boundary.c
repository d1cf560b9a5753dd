#include "core/boundary.h"

#include "core/os.h"
#include "core/path.h"

#include <string.h>

static void finalize(void *self) {
    boundary *boundary = self;
    map_free(&boundary->folders);
    arena_free(&boundary->arena);
}

boundary *boundary_create(const host *host, const char *const *paths, size_t count) {
    boundary *boundary = object_create(host, sizeof *boundary, finalize);
    if (!boundary)
        return NULL;
    boundary->arena.host = boundary->folders.host = host;
    boundary->hash = 1; /* so that an empty boundary differs from none */
    for (size_t i = 0; i < count; i++) {
        const char *real = os_real_path(&boundary->arena, paths[i]);
        if (!real)
            continue;
        boundary->arena.failed |= !map_put(&boundary->folders, hash_string(0, real), (void *)real);
        boundary->hash = hash_string(boundary->hash, real);
    }
    if (!boundary->arena.failed)
        return boundary;
    object_release(boundary);
    return NULL;
}

bool boundary_allows(const boundary *boundary, arena *arena, const char *path) {
    if (!boundary)
        return true;
    const char *real = os_real_path(arena, path);
    if (!real)
        return os_stat(path).kind == OS_NOTHING;
    for (; *real; real = path_folder(arena, real)) {
        const char *known = map_get(&boundary->folders, hash_string(0, real));
        if (known && strcmp(known, real) == 0)
            return true;
        if (!*path_name(real))
            break;
    }
    return false;
}

bool boundary_check(const boundary *boundary, const char *path, const char *written, place place,
                    report *report) {
    arena arena = {.host = report->arena.host};
    bool is_allowed = boundary_allows(boundary, &arena, path);
    if (!is_allowed) {
        const char *real = os_real_path(&arena, path);
        real = real ? real : path;
        report_add(report, DIAGNOSTIC_OUTSIDE_SOURCES, place, "\"%s\" leads outside the sources", written);
        report_hint(report, "if you trust it, pass --allow %s",
                    os_stat(real).kind == OS_FOLDER ? real : path_folder(&arena, real));
    }
    report->arena.failed |= arena.failed;
    arena_free(&arena);
    return is_allowed;
}

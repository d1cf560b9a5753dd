#include "core/boundary.h"

#include "core/names.h"
#include "core/os.h"
#include "core/path.h"

#include <string.h>

static void finalize(void *self) {
    boundary *boundary = self;
    map_free(&boundary->folders);
    map_free(&boundary->servers);
    arena_free(&boundary->arena);
}

static uint64_t server_key(const char *path) {
    uint64_t key = 1;
    for (size_t i = 2, end = path_server_length(path); i < end; i++)
        key = hash_number(key, (uint8_t)names_lower(path[i]));
    return key;
}

static void add_server(boundary *boundary, const char *path) {
    if (path_server_length(path))
        boundary->arena.failed |= !map_put(&boundary->servers, server_key(path), boundary);
}

boundary *boundary_create(const host *host, const char *const *paths, size_t count) {
    boundary *boundary = object_create(host, sizeof *boundary, finalize);
    if (!boundary)
        return NULL;
    boundary->arena.host = boundary->folders.host = boundary->servers.host = host;
    boundary->hash = 1; /* so that an empty boundary hashes differently from no boundary */
    for (size_t i = 0; i < count; i++) {
        const char *real = os_real_path(&boundary->arena, paths[i]);
        if (!real)
            continue;
        boundary->arena.failed |= !map_put(&boundary->folders, hash_string(0, real), (void *)real);
        add_server(boundary, paths[i]); /* a server may have several names */
        add_server(boundary, real);
        boundary->hash = hash_string(boundary->hash, real);
    }
    if (!boundary->arena.failed)
        return boundary;
    object_release(boundary);
    return NULL;
}

bool boundary_check_server(const boundary *boundary, const char *written, place place, report *report) {
    if (!boundary || !path_server_length(written) || map_get(&boundary->servers, server_key(written)))
        return true;
    report_add(report, DIAGNOSTIC_OUTSIDE_SOURCES, place, "\"%s\" leads outside the sources", written);
    report_hint(report, "if you trust it, pass --allow \"%.*s\"", (int)(path_name(written) - written),
                written);
    return false;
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
        report_hint(report, "if you trust it, pass --allow \"%s\"",
                    os_stat(real).kind == OS_FOLDER ? real : path_folder(&arena, real));
    }
    report->arena.failed |= arena.failed;
    arena_free(&arena);
    return is_allowed;
}

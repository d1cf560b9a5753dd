#include "asset/loader.h"

#include "core/names.h"
#include "core/os.h"
#include "core/path.h"

#include <string.h>

static const char *find_root(arena *arena, const char *folder) {
    const char *here = *folder ? folder : ".";
    for (uint64_t below = 0, identity; (identity = os_stat(here).identity) && identity != below;
         below = identity) {
        if (os_stat(path_join(arena, here, ROOT_MARKER)).kind == OS_FILE)
            return here;
        here = path_tidy(arena, path_join(arena, here, ".."));
    }
    return arena_string(arena, *folder ? folder : ".");
}

void loader_init(loader *loader, assets *assets, const hm_load_desc *desc, const char *folder,
                 report *shared) {
    *loader = (struct loader){.assets = assets,
                              .include_paths = {desc->include_paths, desc->include_path_count},
                              .stands_in = desc->missing_texture == HM_MISSING_TEXTURE_MAGENTA,
                              .shared = shared,
                              .guess_budget = PATH_GUESS_BUDGET,
                              .lasting = {.host = assets->host},
                              .arena = {.host = assets->host}};
    report_init(&loader->report, assets->host);
    loader->root =
        desc->root ? desc->root : find_root(&loader->lasting, arena_string(&loader->lasting, folder));
}

void loader_free(loader *loader) {
    report_free(&loader->report);
    arena_free(&loader->arena);
    arena_free(&loader->lasting);
}

hm_status loader_end_item(loader *loader) {
    loader->report.arena.failed |= loader->arena.failed || loader->lasting.failed;
    if (loader->shared && !loader->report.arena.failed) {
        report_merge(loader->shared, &loader->report);
        loader->report.arena.failed |= loader->shared->arena.failed;
    }
    hm_status status = report_status(&loader->report);
    report_free(&loader->report);
    report_init(&loader->report, loader->assets->host);
    arena_free(&loader->arena);
    return status;
}

static void report_missing(loader *loader, const char *const folders[2], const char *written, place place,
                           diagnostic_code missing, const char *what) {
    report *report = &loader->report;
    const char *nearest = path_nearest(&loader->arena, folders[0], written, &loader->guess_budget);
    if (!nearest && folders[1])
        nearest = path_nearest(&loader->arena, folders[1], written, &loader->guess_budget);
    if (nearest && names_equal_folded(nearest, written))
        report_add(report, missing == DIAGNOSTIC_TEXTURE_STAND_IN ? missing : DIAGNOSTIC_PATH_CASE, place,
                   "\"%s\" differs in letter case from the file on disk", written);
    else
        report_add(report, missing, place, "cannot find the %s \"%s\"", what, written);

    if (nearest)
        report_hint(report, "did you mean \"%s\"?", nearest);
    else if (strstr(written, "://"))
        report_hint(report, "horsemat never fetches a URI; download the file, and give its path");
    else if (path_is_absolute(written))
        report_hint(report, "write the path relative to the material, so that it works on any machine");
    else if (folders[1])
        report_hint(report, "looked in \"%s\" and in the root, \"%s\"", folders[0], folders[1]);
    else
        report_hint(report, "looked in \"%s\", which is also the library's root", folders[0]);
}

const char *loader_resolve(loader *loader, const json *json, const cJSON *node, diagnostic_code missing,
                           const char *what) {
    arena *arena = &loader->arena;
    const char *written = path_from_user(arena, node->valuestring), *beside = path_folder(arena, json->file);
    const char *folders[2] = {*beside ? beside : ".", loader->root};
    for (size_t i = 0; i < 2; i++) {
        const char *path = path_join(arena, folders[i], written);
        if (os_stat(path).kind != OS_FILE)
            continue;
        if (strchr(node->valuestring, '\\')) {
            report_add(&loader->report, DIAGNOSTIC_PATH_BACKSLASH, json_place(json, node),
                       "this path has backslashes");
            report_hint(&loader->report, "write \"%s\"", written);
        }
        return path_tidy(arena, path);
    }
    if (os_stat(folders[0]).identity == os_stat(folders[1]).identity)
        folders[1] = NULL;
    report_missing(loader, folders, written, json_place(json, node), missing, what);
    return NULL;
}

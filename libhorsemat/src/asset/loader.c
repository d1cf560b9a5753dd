#include "asset/loader.h"

#include "core/files.h"
#include "core/path.h"

#include <string.h>

static const char *find_marked_root(arena *arena, const char *here) {
    for (uint64_t below = 0, identity; (identity = os_stat(here).identity) && identity != below;
         below = identity) {
        if (os_stat(path_join(arena, here, ROOT_MARKER)).kind == OS_FILE)
            return here;
        here = path_tidy(arena, path_join(arena, here, ".."));
    }
    return NULL;
}

void loader_init(loader *loader, assets *assets, const hm_load_desc *desc, boundary *boundary,
                 report *shared) {
    const host *host = assets->host;
    *loader = (struct loader){.assets = assets,
                              .is_root_given = desc->root != NULL,
                              .is_from_file = !desc->text,
                              .include_paths = {desc->include_paths, desc->include_path_count, boundary},
                              .boundary = boundary,
                              .uses_placeholder = desc->missing_texture == HM_MISSING_TEXTURE_MAGENTA,
                              .shared = shared,
                              .guess_budget = PATH_GUESS_BUDGET,
                              .case_index = {.arena.host = host, .names.host = host},
                              .call_arena = {.host = host},
                              .arena = {.host = host}};
    report_init(&loader->report, host);
    loader->current_folder = os_current_folder(&loader->call_arena);
    bool is_folder = os_stat(desc->path).kind == OS_FOLDER;
    const char *folder = is_folder ? desc->path : path_folder(&loader->call_arena, desc->path);
    folder = *folder ? folder : ".";
    const char *root = desc->root ? desc->root : find_marked_root(&loader->call_arena, folder);
    loader->is_root_known = root || is_folder;
    loader->root = root ? root : folder;
}

void loader_free(loader *loader) {
    report_free(&loader->report);
    arena_free(&loader->arena);
    arena_free(&loader->call_arena);
    case_index_free(&loader->case_index);
}

hm_status loader_end_item(loader *loader) {
    loader->report.arena.failed |=
        loader->arena.failed || loader->call_arena.failed || loader->case_index.arena.failed;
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

/* A path that a document refers to. */
typedef struct reference {
    const json *json;
    const cJSON *node;
    const char *path;       /* as written, but with forward slashes */
    const char *folders[2]; /* the folders to look in; the second may be NULL */
    diagnostic_code missing;
} reference;

static place place_of(const reference *reference) {
    return json_place(reference->json, reference->node);
}

/* Returns the existing path under `folder` that a misspelt path most likely meant. Returns NULL if there is
   none, or if it is outside the boundary. */
static const char *guess_path(loader *loader, const char *folder, const char *path) {
    arena *arena = &loader->arena;
    const char *nearest = path_nearest(arena, folder, path, &loader->guess_budget);
    return nearest && boundary_allows(loader->boundary, arena, path_join(arena, folder, nearest)) ? nearest
                                                                                                  : NULL;
}

static bool check_boundary(loader *loader, const reference *reference, const char *found) {
    return boundary_allows(loader->boundary, &loader->arena, found) ||
           boundary_check(loader->boundary, found, reference->path, place_of(reference), &loader->report);
}

/* Returns whether UTF-8 text has a character from U+0300 to U+033F, where the common accents are. */
static bool has_combining_accent(const char *text) {
    return strchr(text, '\xCC') != NULL;
}

static void add_missing_file_hint(loader *loader, const reference *reference) {
    report *report = &loader->report;
    const char *const *folders = reference->folders, *path = reference->path;
    const char *nearest = guess_path(loader, folders[0], path);
    if (!nearest && folders[1])
        nearest = guess_path(loader, folders[1], path);
    const char *error = os_stat(path_join(&loader->arena, folders[0], path)).error;
    if (error)
        report_hint(report, "the system says: %s", error);
    else if (nearest && has_combining_accent(nearest) != has_combining_accent(path))
        report_hint(report,
                    "did you mean \"%s\"? Only one has its accents as separate characters, as macOS writes",
                    nearest);
    else if (nearest)
        report_hint(report, "did you mean \"%s\"?", nearest);
    else if (strpbrk(path, "\b\f\n\r\t"))
        report_hint(report, "in JSON a backslash starts an escape, such as \\n; use forward slashes");
    else if (strstr(path, "://"))
        report_hint(report, "horsemat never fetches a URI; download the file, and give its path");
    else if (path_is_absolute(path) && !loader->is_from_file)
        return;
    else if (path_is_absolute(path))
        report_hint(report, "write the path relative to the material, so that it works on any machine");
    else if (folders[1])
        report_hint(report, "looked in \"%s\" and in the root, \"%s\"", folders[0], folders[1]);
    else
        report_hint(report, "looked in \"%s\", which is also the library's root", folders[0]);
}

/* Reports a path that matches a file under `folder` only in another letter case. Returns whether it reported
   an error or a warning. */
static bool check_case(loader *loader, const reference *reference, const char *folder) {
    const char *on_disk = path_case_on_disk(&loader->case_index, &loader->arena, folder, reference->path);
    if (!on_disk || strcmp(on_disk, reference->path) == 0 ||
        os_stat(path_join(&loader->arena, folder, on_disk)).kind != OS_FILE)
        return false;
    if (!check_boundary(loader, reference, path_join(&loader->arena, folder, on_disk)))
        return true;
    bool uses_placeholder = reference->missing == DIAGNOSTIC_TEXTURE_STAND_IN;
    report_add(&loader->report, uses_placeholder ? reference->missing : DIAGNOSTIC_PATH_CASE,
               place_of(reference), "\"%s\" differs in letter case from the file on disk", reference->path);
    report_correct(&loader->report, on_disk);
    return true;
}

/* Reports a path that would not work in a copy of the library on another machine. */
static void check_portability(loader *loader, const reference *reference, const char *found) {
    report *report = &loader->report;
    if (strchr(reference->node->valuestring, '\\')) {
        report_add(report, DIAGNOSTIC_PATH_BACKSLASH, place_of(reference), "this path has backslashes");
        report_correct(report, reference->path);
    }
    if (!loader->is_from_file)
        return;
    if (path_is_absolute(reference->path)) {
        report_add(report, DIAGNOSTIC_PATH_ABSOLUTE, place_of(reference), "this path is absolute");
        report_hint(report, "write it relative to the material, so that it works on any machine");
    } else if (loader->is_root_known && strstr(reference->path, "../") &&
               !path_is_within(&loader->arena, found, loader->root) &&
               path_is_within(&loader->arena, reference->json->file, loader->root)) {
        report_add(report, DIAGNOSTIC_PATH_OUTSIDE_LIBRARY, place_of(reference),
                   "this path leaves the library's root, \"%s\"", loader->root);
        report_hint(report, "move the file in, or put " ROOT_MARKER " in a folder that holds both");
    }
}

const char *loader_resolve(loader *loader, const json *json, const cJSON *node, diagnostic_code missing,
                           const char *what) {
    arena *arena = &loader->arena;
    const char *path = path_from_user(arena, node->valuestring), *beside = path_folder(arena, json->file);
    reference reference = {json, node, path, {*beside ? beside : ".", loader->root}, missing};
    const char **folders = reference.folders;
    if (!boundary_check_server(loader->boundary, path, place_of(&reference), &loader->report))
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        const char *found = path_join(arena, folders[i], path);
        if (files_stat(loader->assets->host, found).kind != OS_FILE)
            continue;
        if (!check_boundary(loader, &reference, found))
            return NULL;
        if (path_case_is_ignored(arena, folders[i], path) && check_case(loader, &reference, folders[i]))
            return NULL;
        check_portability(loader, &reference, found);
        return path_tidy(arena, found);
    }
    if (check_case(loader, &reference, folders[0]) || check_case(loader, &reference, folders[1]))
        return NULL;
    if (os_stat(folders[0]).identity == os_stat(folders[1]).identity)
        folders[1] = NULL;
    report_add(&loader->report, missing, place_of(&reference), "cannot find the %s \"%s\"", what, path);
    add_missing_file_hint(loader, &reference);
    return NULL;
}

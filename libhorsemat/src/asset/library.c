#include "asset/library.h"

#include "asset/load_record.h"
#include "core/json_write.h"
#include "core/names.h"
#include "core/os.h"
#include "core/path.h"
#include "material/document.h"

#include <stdlib.h>
#include <string.h>

/* Symbolic links may reach one folder by several paths. MAX_VISITS limits that, since nested links multiply
   the number of paths. */
enum { MAX_FOLDER_DEPTH = 64, MAX_VISITS = 16 };

typedef struct folder_walk {
    library *library;
    loader *loader;
    const char *path, *key, *root; /* of this folder */
    uint64_t identity;
    const struct folder_walk *outer;
    int depth;
    map *visits; /* how often each folder has been visited, by identity */
} folder_walk;

static void finalize(void *self) {
    library *library = self;
    for (size_t i = 0; i < library->entries.count; i++)
        object_release(library->entries.items[i].definition);
    host_free(library->base.host, library->entries.items);
    host_free(library->base.host, library->others.items);
    arena_free(&library->arena);
}

static void add_entry(library *library, const char *path, const char *key, const char *root) {
    size_t suffix = path_has_suffix(key, MATERIAL_SUFFIX) ? strlen(MATERIAL_SUFFIX) : 0;
    library_entry entry = {.key = arena_copy(&library->arena, key, strlen(key) - suffix),
                           .path = arena_string(&library->arena, path),
                           .root = root};
    library->arena.failed |= !ARRAY_PUSH(library->base.host, library->entries, entry);
}

static void add_other_file(library *library, const char *key) {
    const char *copy = arena_string(&library->arena, key);
    library->arena.failed |= !ARRAY_PUSH(library->base.host, library->others, copy);
}

static hm_status visit(void *user, os_folder_entry entry);

static void walk_folder(folder_walk *walk) {
    for (const folder_walk *outer = walk->outer; outer; outer = outer->outer)
        if (outer->identity == walk->identity)
            return; /* a link back up to a folder that is already being listed */
    int *visits = map_get(walk->visits, walk->identity);
    if (!visits && (visits = arena_alloc(&walk->loader->arena, sizeof *visits)))
        walk->loader->arena.failed |= !map_put(walk->visits, walk->identity, visits);
    if (!visits || ++*visits > MAX_VISITS) {
        report_add(&walk->loader->report, DIAGNOSTIC_LIMIT, (place){.file = walk->path},
                   "links lead to this folder by more than %d paths", MAX_VISITS);
        return;
    }
    if (!walk->loader->is_root_given &&
        os_stat(path_join(&walk->loader->arena, walk->path, ROOT_MARKER)).kind == OS_FILE)
        walk->root = arena_string(&walk->library->arena, walk->path);
    hm_status status = walk->depth > MAX_FOLDER_DEPTH
                           ? FAIL(HM_ERROR_LIMIT, "folders may be nested at most %d deep", MAX_FOLDER_DEPTH)
                           : os_list_folder(walk->path, visit, walk);
    if (status != HM_OK)
        report_unreadable(&walk->loader->report, status, walk->path);
}

static hm_status visit(void *user, os_folder_entry entry) {
    const char *name = entry.name;
    const folder_walk *walk = user;
    if (name[0] == '.') /* skips version control, and the "._" files that macOS leaves */
        return HM_OK;
    arena arena = {.host = walk->library->base.host};
    const char *path = path_join(&arena, walk->path, name), *key = path_join(&arena, walk->key, name);
    os_file_info info = entry.is_plain_file ? (os_file_info){.kind = OS_FILE} : os_stat(path);
    bool is_opened = info.kind == OS_FOLDER || path_has_suffix(name, MATERIAL_SUFFIX);
    if (info.is_link && is_opened &&
        !boundary_check(walk->loader->boundary, path, name, (place){.file = path}, &walk->loader->report)) {
        arena_free(&arena);
        return HM_OK;
    }
    if (info.kind == OS_FOLDER)
        walk_folder(&(folder_walk){walk->library, walk->loader, path, key, walk->root, info.identity, walk,
                                   walk->depth + 1, walk->visits});
    else if (path_has_suffix(name, MATERIAL_SUFFIX))
        add_entry(walk->library, path, key, walk->root);
    else if (walk->library->lists_files)
        add_other_file(walk->library, key);
    walk->library->arena.failed |= arena.failed;
    arena_free(&arena);
    return HM_OK;
}

static int compare_entries(const void *a, const void *b) {
    const library_entry *x = a, *y = b;
    int order = strcmp(x->key, y->key);
    return order ? order : strcmp(x->path, y->path);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static hm_status list_entries(library *library, loader *loader, const char *path) {
    os_file_info info = os_stat(path);
    const char *root = arena_string(&library->arena, loader->root);
    map visits = {.host = library->base.host};
    if (info.kind == OS_FOLDER)
        walk_folder(&(folder_walk){.library = library,
                                   .loader = loader,
                                   .path = path,
                                   .key = "",
                                   .root = root,
                                   .identity = info.identity,
                                   .visits = &visits});
    else if (info.error)
        report_unreadable(&loader->report, FAIL(HM_ERROR_IO, "%s", info.error), path);
    else if (info.kind == OS_NOTHING)
        report_unreadable(&loader->report, HM_ERROR_NOT_FOUND, path);
    else if (path_has_suffix(path, ".json"))
        add_entry(library, path, path_name(path), root);
    map_free(&visits);
    if (library->others.count)
        qsort(library->others.items, library->others.count, sizeof(const char *), compare_strings);
    if (library->entries.count) {
        qsort(library->entries.items, library->entries.count, sizeof(library_entry), compare_entries);
    } else if (!loader->report.errors && !library->others.count) {
        report_add(&loader->report, DIAGNOSTIC_NO_MATERIALS, (place){.file = path},
                   info.kind == OS_FOLDER ? "this folder holds no material" : "this is not a material file");
        report_hint(&loader->report, "material files are named NAME" MATERIAL_SUFFIX);
    }
    loader->arena.failed |= library->arena.failed;
    /* An unreadable subfolder is reported, but does not fail the library. */
    hm_status status = loader_end_item(loader);
    bool has_files = library->entries.count || library->others.count;
    return has_files && status != HM_ERROR_OUT_OF_MEMORY ? HM_OK : status;
}

static void check_name(loader *loader, library_entry *entry, map *names) {
    uint64_t key = hash_string(hash_string(0, entry->root), entry->name);
    const library_entry *first = map_get(names, key);
    if (first)
        report_add(
            &loader->report, DIAGNOSTIC_DUPLICATE_NAME,
            (place){entry->path, "/name", entry->definition->name_line, entry->definition->name_column, NULL},
            "the name \"%s\" is also that of %s", entry->name, first->path);
    else
        loader->arena.failed |= !map_put(names, key, entry);
}

static hm_status load_entries(library *library, loader *loader, map *names) {
    for (size_t i = 0; i < library->entries.count; i++) {
        library_entry *entry = &library->entries.items[i];
        if (i > 0 && strcmp(entry->key, entry[-1].key) == 0)
            report_add(&loader->report, DIAGNOSTIC_DUPLICATE_PATH, (place){.file = entry->path},
                       "this file has the same key as %s", entry[-1].path);
        loader->root = entry->root;
        entry->definition = load_material(loader, entry->path, NULL);
        if (entry->definition) {
            entry->name = arena_string(&library->arena, entry->definition->name);
            entry->shader = arena_string(&library->arena, entry->definition->settings.shader->reference);
            if (entry->definition->name_line)
                check_name(loader, entry, names);
        }
        entry->status = loader_end_item(loader);
        if (entry->status != HM_OK)
            entry->message = arena_string(&library->arena, status_message());
        if (entry->status == HM_ERROR_OUT_OF_MEMORY || library->arena.failed)
            return FAIL_MEMORY();
    }
    return HM_OK;
}

hm_status library_load(loader *loader, const char *path, bool lists_files, library **out) {
    const host *host = loader->assets->host;
    library *library = object_create(host, sizeof *library, finalize);
    if (!library)
        return FAIL_MEMORY();
    library->arena.host = host;
    library->lists_files = lists_files;
    map names = {.host = host};
    hm_status status = list_entries(library, loader, path);
    if (status == HM_OK)
        status = load_entries(library, loader, &names);
    map_free(&names);
    if (status == HM_OK)
        *out = library;
    else
        object_release(library);
    return status;
}

void library_write_table(const library *library, buffer *strings) {
    for (size_t i = 0; i < library->entries.count; i++) {
        const library_entry *entry = &library->entries.items[i];
        bool is_valid = entry->status == HM_OK;
        const char *row[] = {entry->key, entry->path, entry->root, is_valid ? entry->name : "",
                             is_valid ? entry->shader : ""};
        for (size_t column = 0; column < COUNT_OF(row); column++)
            buffer_add_bytes(strings, row[column], strlen(row[column]) + 1);
    }
}

/* Writes the paths of a material's textures, except for those that are already in `written`. */
static void write_textures(const load_record *record, map *written, buffer *json) {
    for (size_t i = 0; i < record->textures.count; i++) {
        const char *path = record->textures.items[i].path;
        uint64_t key = hash_string(0, path);
        if (map_get(written, key))
            continue;
        json->failed |= !map_put(written, key, written);
        json_put_string(json, NULL, path);
    }
}

void library_write_files(const library *library, buffer *json) {
    json_open(json, NULL, '{');
    json_open(json, "others", '[');
    for (size_t i = 0; i < library->others.count; i++)
        json_put_string(json, NULL, library->others.items[i]);
    json_close(json, ']');
    json_open(json, "textures", '[');
    map written = {.host = json->host};
    for (size_t i = 0; i < library->entries.count; i++)
        if (library->entries.items[i].status == HM_OK)
            write_textures(library->entries.items[i].definition->record, &written, json);
    map_free(&written);
    json_close(json, ']');
    json_close(json, '}');
}

static int compare_key(const void *key, const void *entry) {
    return strcmp(key, ((const library_entry *)entry)->key);
}

hm_status library_find(const library *library, const char *key, size_t *index) {
    const library_entry *entries = library->entries.items;
    const library_entry *found = NULL;
    if (library->entries.count)
        found = bsearch(key, entries, library->entries.count, sizeof *entries, compare_key);
    if (found) {
        *index = (size_t)(found - entries);
        return HM_OK;
    }
    for (size_t i = 0; i < library->entries.count; i++) {
        if (!entries[i].name || strcmp(entries[i].name, key) != 0)
            continue;
        if (found)
            return FAIL(HM_ERROR_NOT_FOUND, "both \"%s\" and \"%s\" are named \"%s\"; ask for one by its key",
                        found->key, entries[i].key, key);
        found = &entries[i];
    }
    if (found) {
        *index = (size_t)(found - entries);
        return HM_OK;
    }
    names_guess guess = {.written = key};
    for (size_t i = 0; i < library->entries.count; i++) {
        names_guess_offer(&guess, entries[i].key);
        if (entries[i].name)
            names_guess_offer(&guess, entries[i].name);
    }
    if (guess.best)
        return FAIL(HM_ERROR_NOT_FOUND, "the library has no \"%s\"; did you mean \"%s\"?", key, guess.best);
    return FAIL(HM_ERROR_NOT_FOUND, "the library has no \"%s\"", key);
}

#include "core/path.h"

#include "core/names.h"
#include "core/os.h"

#include <string.h>

#ifdef _WIN32
#define SEPARATORS "/\\"

static bool is_separator(char letter) {
    return letter == '/' || letter == '\\';
}

static bool has_drive(const char *path) {
    return names_lower(path[0]) >= 'a' && names_lower(path[0]) <= 'z' && path[1] == ':';
}

static const char *skip_component(const char *path) {
    path += strcspn(path, SEPARATORS);
    return *path ? path + 1 : path;
}

size_t path_root_length(const char *path) {
    if (has_drive(path))
        return is_separator(path[2]) ? 3 : 2;
    if (!is_separator(path[0]) || !is_separator(path[1]))
        return is_separator(path[0]);
    /* "//?/C:/" has the shape of "//server/share/", and "//?/UNC/server/share/" has two more components. */
    const char *share = skip_component(path + 2), *end = skip_component(share);
    if (path[2] == '?' && end - share == 4 && strncmp(share, "UNC", 3) == 0)
        end = skip_component(skip_component(end));
    return (size_t)(end - path);
}
#else
#define SEPARATORS "/"

static bool is_separator(char letter) {
    return letter == '/';
}

static bool has_drive(const char *path) {
    (void)path;
    return false;
}

size_t path_root_length(const char *path) {
    return path[0] == '/';
}
#endif

size_t path_server_length(const char *path) {
    const bool is_network = path_root_length(path) > 1 && !has_drive(path);
    return is_network ? 2 + strcspn(path + 2, SEPARATORS) : 0;
}

bool path_is_absolute(const char *path) {
    return path_root_length(path) || (path[0] && path[1] == ':' && path[2] == '/');
}

const char *path_name(const char *path) {
    const char *name = path + path_root_length(path);
    for (const char *separator = SEPARATORS; *separator; separator++) {
        const char *last = strrchr(name, *separator);
        name = last ? last + 1 : name;
    }
    return name;
}

const char *path_folder(arena *arena, const char *path) {
    size_t length = (size_t)(path_name(path) - path);
    return arena_copy(arena, path, length > path_root_length(path) ? length - 1 : length);
}

const char *path_join(arena *arena, const char *folder, const char *path) {
    while (path[0] == '.' && is_separator(path[1]))
        path += 1 + strspn(path + 1, SEPARATORS);
    if (!*folder || strcmp(folder, ".") == 0 || path_is_absolute(path))
        return arena_string(arena, path);
    if (!*path || strcmp(path, ".") == 0)
        return arena_string(arena, folder);
    size_t start = strlen(folder), tail = strlen(path) + 1;
    char *joined = arena_alloc(arena, start + 1 + tail);
    if (!joined)
        return "";
    memcpy(joined, folder, start + 1);
    bool is_bare_drive = start == 2 && has_drive(folder); /* "C:a" is not "C:/a" */
    if (!is_separator(folder[start - 1]) && !is_bare_drive)
        joined[start++] = '/';
    memcpy(joined + start, path, tail);
    return joined;
}

const char *path_absolute(arena *arena, const char *path) {
    return os_absolute_path(arena, path);
}

bool path_simplify(const char *path, char simplified[PATH_MAX_LENGTH]) {
    size_t length = 0, root = path_root_length(path);
    if (strlen(path) >= PATH_MAX_LENGTH)
        return false;
    for (size_t i = 0; i < root; i++)
        simplified[i] = (char)(is_separator(path[i]) ? '/' : path[i]);
    path += root;
    for (size_t size, depth = 0; *path; path += size + is_separator(path[size])) {
        size = strcspn(path, SEPARATORS);
        bool is_up = size == 2 && strncmp(path, "..", 2) == 0;
        if (is_up && depth) {
            while (length && simplified[root + --length] != '/')
                continue;
            depth--;
        } else if (size > 1 || (size == 1 && *path != '.')) {
            if (length)
                simplified[root + length++] = '/';
            memcpy(simplified + root + length, path, size);
            length += size;
            if (!is_up)
                depth++;
        }
    }
    simplified[root + length] = '\0';
    return true;
}

const char *path_tidy(arena *arena, const char *path) {
    char simplified[PATH_MAX_LENGTH];
    if (!strstr(path, "/..") || !path_simplify(path, simplified))
        return path;
    const char *tidy = *simplified ? simplified : ".";
    return os_stat(tidy).identity == os_stat(path).identity ? arena_string(arena, tidy) : path;
}

bool path_is_plausible(const char *path) {
    size_t steps = 0;
    for (const char *at = path; (at = strchr(at, '/')); at++)
        steps++;
    return steps <= PATH_MAX_COMPONENTS && strlen(path) < PATH_MAX_LENGTH;
}

bool path_is_within(arena *arena, const char *path, const char *folder) {
    uint64_t wanted = os_stat(folder).identity;
    path = path_tidy(arena, path_absolute(arena, path));
    /* If path_tidy has left a ".." in the path, the folders before it do not contain the file. */
    while (*path_name(path) && strcmp(path_name(path), "..") != 0) {
        path = path_folder(arena, path);
        if (os_stat(path).identity == wanted)
            return true;
    }
    return false;
}

const char *path_from_user(arena *arena, const char *written) {
    char *path = arena_alloc(arena, strlen(written) + 1);
    if (!path)
        return "";
    for (size_t i = 0; written[i]; i++)
        path[i] = (char)(written[i] == '\\' ? '/' : written[i]);
    return path;
}

bool path_has_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && names_equal_folded(path + length - tail, suffix);
}

typedef struct name_search {
    arena *arena;
    const char *written;
    size_t *budget;
    const char *best;
    size_t distance;
} name_search;

static hm_status offer_name(void *user, os_folder_entry entry) {
    const char *name = entry.name;
    name_search *search = user;
    if (*search->budget == 0)
        return HM_ERROR_LIMIT;
    --*search->budget;
    names_guess guess = {.written = search->written};
    /* A folder is listed in no fixed order, so the name breaks a tie. */
    if (names_guess_offer(&guess, name) &&
        (!search->best || guess.distance < search->distance ||
         (guess.distance == search->distance && strcmp(name, search->best) < 0))) {
        search->best = arena_string(search->arena, name);
        search->distance = guess.distance;
    }
    return HM_OK;
}

const char *path_nearest(arena *arena, const char *folder, const char *written, size_t *budget) {
    if (!path_is_plausible(written))
        return NULL;
    const char *found = arena_copy(arena, written, path_root_length(written));
    written += path_root_length(written);
    for (const char *at = written + strspn(written, "/"); *at; at += strspn(at, "/")) {
        const char *step = arena_copy(arena, at, strcspn(at, "/")), *here = path_join(arena, folder, found);
        if (os_stat(path_join(arena, here, step)).kind == OS_NOTHING) {
            name_search search = {.arena = arena, .written = step};
            search.budget = budget;
            if (os_list_folder(*here ? here : ".", offer_name, &search) != HM_OK || !search.best)
                return NULL;
            step = search.best;
        }
        found = *path_name(found) ? arena_format(arena, "%s/%s", found, step)
                                  : arena_format(arena, "%s%s", found, step);
        at += strcspn(at, "/");
    }
    return os_stat(path_join(arena, folder, found)).kind == OS_FILE ? found : NULL;
}

#include "shader/include.h"

#include "core/files.h"
#include "core/names.h"
#include "core/path.h"
#include "shader/builtin.h"
#include "shader/lexer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Describes a file that is being expanded. */
typedef struct open_file {
    const char *path;
    uint64_t identity;
    const struct open_file *includer;
    int depth;
    bool is_once; /* the file has had a #pragma once */
} open_file;

static void expand(includer *includer, open_file *file, text_cursor start, size_t length, source *out);

static uint64_t identity_of(const includer *includer, const char *path) {
    return builtin_find(path) ? hash_string(0, path) : files_stat(includer->arena->host, path).identity;
}

static const char *try_folder(includer *includer, const char *from, const char *folder, const char *name) {
    const char *path = path_join(includer->arena, folder, name);
    if (strncmp(folder, BUILTIN_FOLDER, strlen(BUILTIN_FOLDER)) == 0)
        return builtin_find(path) ? builtin_find(path)->path : NULL;
    os_file_info info = files_stat(includer->arena->host, path);
    path = info.kind == OS_FILE ? path_tidy(includer->arena, path) : path;
    includer->arena->failed |=
        !ARRAY_PUSH(includer->arena->host, *includer->dependencies, ((dependency){path, from, info.stamp}));
    return info.kind == OS_FILE ? path : NULL;
}

static const char *find(includer *includer, const char *from, const char *name) {
    const char *path = try_folder(includer, from, path_folder(includer->arena, from), name);
    for (size_t i = 0; !path && i < includer->paths.count; i++)
        path = try_folder(includer, from, includer->paths.folders[i], name);
    return path ? path : try_folder(includer, from, BUILTIN_FOLDER, name);
}

static const char *describe_chain(arena *arena, const open_file *file, uint64_t from) {
    if (file->identity == from || !file->includer)
        return path_name(file->path);
    return arena_format(arena, "%s -> %s", describe_chain(arena, file->includer, from),
                        path_name(file->path));
}

/* Returns whether the includes are within their limits, and reports the first time that they are not. */
static bool is_within_limits(includer *includer, int depth, place place) {
    if (!includer->is_past_limit &&
        (depth > INCLUDE_MAX_DEPTH || includer->count > INCLUDE_MAX_COUNT ||
         includer->bytes > TEXT_FILE_MAX_SIZE || includer->lines > INCLUDE_MAX_LINES)) {
        report_add(includer->report, DIAGNOSTIC_LIMIT, place,
                   "a shader may have %d includes, nested %d deep, and %d lines and %d MB in total",
                   INCLUDE_MAX_COUNT, INCLUDE_MAX_DEPTH, INCLUDE_MAX_LINES, TEXT_FILE_MAX_SIZE >> 20);
        includer->is_past_limit = true;
    }
    return !includer->is_past_limit;
}

static bool may_open(includer *includer, const open_file *file, place place) {
    for (const open_file *outer = file->includer; outer; outer = outer->includer) {
        if (outer->identity == file->identity && outer->is_once)
            return false;
        if (outer->identity == file->identity) {
            report_add(
                includer->report, DIAGNOSTIC_INCLUDE_CYCLE, place, "the includes form a cycle: %s -> %s",
                describe_chain(includer->arena, file->includer, file->identity), path_name(file->path));
            return false;
        }
    }
    return true;
}

static void report_missing(includer *includer, const open_file *from, const char *name, place place) {
    report_add(includer->report, DIAGNOSTIC_MISSING_INCLUDE, place, "cannot find \"%s\"", name);
    size_t budget = PATH_GUESS_BUDGET;
    arena *arena = includer->arena;
    const char *folder = path_folder(arena, from->path),
               *nearest = path_nearest(arena, folder, name, &budget);
    if (nearest && !boundary_allows(includer->paths.boundary, arena, path_join(arena, folder, nearest)))
        nearest = NULL;
    names_guess guess = {.written = name};
    for (const builtin_file *file = builtin_files(); file->path; file++)
        names_guess_offer(&guess, file->path + strlen(BUILTIN_FOLDER "/"));
    if (nearest || guess.best)
        report_hint(includer->report, "did you mean \"%s\"?", nearest ? nearest : guess.best);
}

static void include(includer *includer, const open_file *from, const char *name, place place, source *out) {
    includer->count++;
    if (!is_within_limits(includer, from->depth + 1, place) ||
        !boundary_check_server(includer->paths.boundary, name, place, includer->report))
        return;
    const char *path = find(includer, from->path, name);
    if (!path) {
        report_missing(includer, from, name, place);
        return;
    }
    if (!builtin_find(path) && !boundary_check(includer->paths.boundary, path, name, place, includer->report))
        return;
    open_file file = {path, identity_of(includer, path), from, from->depth + 1, false};
    const source *holder = map_get(&includer->once, file.identity);
    if (holder == out || holder == includer->common || !may_open(includer, &file, place))
        return;
    buffer text = {.host = includer->arena->host};
    const builtin_file *builtin = builtin_find(path);
    bool is_read = text_file_read(path, builtin ? builtin->text : NULL, includer->report, &text, NULL);
    const char *kept = arena_string(includer->arena, buffer_text(&text));
    includer->bytes += text.size;
    if (is_read)
        expand(includer, &file, text_cursor_start(kept), strlen(kept), out);
    buffer_free(&text);
}

/* Copies text line by line. Columns are preserved, so that compilers report the author's columns. */
static void copy_lines(const char *file, text_cursor from, const char *end, source *out) {
    while (from.at < end && *from.at) {
        const char *newline = memchr(from.at, '\n', (size_t)(end - from.at));
        size_t length = (size_t)((newline ? newline : end) - from.at);
        place origin = {.file = file, .line = from.line, .text = from.line_start};
        source_add(out, origin, "%*s%.*s", (int)MIN(from.column - 1, PLACE_MAX_LINE_LENGTH), "", (int)length,
                   from.at);
        text_cursor_advance(&from, length + (from.at + length < end && from.at[length]));
    }
}

/* Returns the number in a file's include guard. Files are numbered in order of inclusion, so that the GLSL
   does not depend on their paths. */
static uint64_t guard_name(includer *includer, uint64_t identity) {
    uint64_t *name = map_get(&includer->guards, identity);
    if (!name && (name = arena_alloc(includer->arena, sizeof *name))) {
        *name = includer->guards.count;
        includer->arena->failed |= !map_put(&includer->guards, identity, name);
    }
    return name ? *name : 0;
}

/* Converts #pragma once to an include guard, since only the compiler knows whether an #ifdef around the file
   is true. If the file is outside any condition, later includes of it are skipped entirely. */
static void open_guard(includer *includer, open_file *file, source *out) {
    uint64_t name = guard_name(includer, file->identity);
    source_add(out, GENERATED, "#ifndef HM_ONCE_%" PRIX64 "\n#define HM_ONCE_%" PRIX64, name, name);
    file->is_once = true;
    if (includer->open_conditions == 0)
        includer->arena->failed |= !map_put(&includer->once, file->identity, out);
}

/* Reads "name" or <name> after #include. Returns NULL if neither follows. */
static const char *read_name(arena *arena, text_cursor *cursor) {
    const char *open = cursor->at + strspn(cursor->at, " \t");
    if (*open != '"' && *open != '<')
        return NULL;
    size_t length = strcspn(open + 1, *open == '"' ? "\"\n" : ">\n");
    if (open[1 + length] != (*open == '"' ? '"' : '>'))
        return NULL;
    text_cursor_advance(cursor, (size_t)(open - cursor->at) + length + 2);
    return path_from_user(arena, arena_copy(arena, open + 1, length));
}

static void expand(includer *includer, open_file *file, text_cursor start, size_t length, source *out) {
    const char *end = start.at + length;
    text_cursor cursor = start;
    for (const char *at = start.at; at < end; at++)
        includer->lines += *at == '\n' || *at == '#'; /* a directive gets a line of its own */
    if (!is_within_limits(includer, file->depth, (place){.file = file->path}))
        return;
    for (token hash; (hash = lexer_next(&cursor)).start.at < end && hash.kind != TOKEN_END;) {
        if (!token_is(hash, "#"))
            continue;
        text_cursor after = cursor;
        token directive = lexer_next(&after);
        includer->open_conditions += lexer_condition_nesting(directive);
        bool is_include = token_is(directive, "include");
        if (!is_include && !(token_is(directive, "pragma") && token_is(lexer_next(&after), "once")))
            continue;
        copy_lines(file->path, start, hash.start.at, out);
        place place = text_cursor_place(hash.start, file->path);
        const char *name = is_include ? read_name(includer->arena, &after) : NULL;
        if (name)
            include(includer, file, name, place, out);
        else if (is_include)
            report_add(includer->report, DIAGNOSTIC_SHADER_SYNTAX, place, "expected #include \"file\"");
        else if (!file->is_once)
            open_guard(includer, file, out);
        start = cursor = after;
    }
    copy_lines(file->path, start, end, out);
    if (file->is_once)
        source_add(out, source_origin_of(out, out->origins.count), "#endif");
}

void include_expand(includer *includer, const char *file, text_cursor start, size_t length, source *out) {
    expand(includer, &(open_file){.path = file, .identity = identity_of(includer, file)}, start, length, out);
}

void include_builtin(const char *name, source *out) {
    char path[64];
    (void)snprintf(path, sizeof path, BUILTIN_FOLDER "/Library/%s.glsl", name);
    const builtin_file *file = builtin_find(path);
    copy_lines(file->path, text_cursor_start(file->text), file->text + strlen(file->text), out);
}

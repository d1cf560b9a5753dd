/* Expands #include in GLSL. Every other directive is left to the compiler, so an #include is expanded even
   inside an #ifdef that turns out false. */
#pragma once

#include "core/text_file.h"
#include "shader/source.h"

enum { INCLUDE_MAX_DEPTH = 32, INCLUDE_MAX_COUNT = 4096 };

/* Folders to try after the including file's own, and before the built-in files. */
typedef struct include_paths {
    const char *const *folders;
    size_t count;
} include_paths;

/* A file that was read, or one that would have been read had it existed. */
typedef struct dependency {
    const char *path;
    uint64_t stamp; /* 0 if it did not exist */
} dependency;

typedef ARRAY(dependency) dependencies;

typedef struct includer {
    arena *arena; /* keeps the paths that origins and dependencies point to */
    report *report;
    include_paths paths;
    dependencies *dependencies; /* may be NULL */
    size_t count;
    map once; /* the files that said #pragma once */
} includer;

/* Appends the `length` bytes of `file` at `start` to `out`, with their includes. */
void include_expand(includer *includer, const char *file, text_cursor start, size_t length, source *out);

/* Appends a built-in file that has no includes, named as an #include would name it. */
void include_builtin(const char *name, source *out);

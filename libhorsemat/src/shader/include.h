/* Expands #include in GLSL. Every other directive is left to the compiler, so an #include is expanded even
   inside an #ifdef that turns out false. */
#pragma once

#include "core/boundary.h"
#include "core/text_file.h"
#include "shader/source.h"

enum { INCLUDE_MAX_DEPTH = 32, INCLUDE_MAX_COUNT = 4096, INCLUDE_MAX_LINES = 200000 };

/* Holds folders to try after the including file's own, and before the built-in files. */
typedef struct include_paths {
    const char *const *folders;
    size_t count;
    const boundary *boundary; /* every include must lie inside it; may be NULL */
} include_paths;

/* Describes a file that was read, or one that would have been read had it existed. */
typedef struct dependency {
    const char *path;
    const char *includer; /* NULL for the shader's own file */
    uint64_t stamp;       /* 0 if it did not exist */
} dependency;

typedef ARRAY(dependency) dependencies;

typedef struct includer {
    arena *arena; /* owns the paths and texts that origins and dependencies point to */
    report *report;
    include_paths paths;
    dependencies *dependencies;
    size_t count, bytes, lines;
    bool is_past_limit;
    int open_conditions;
    /* Maps each file with #pragma once to the output that it was included in. It is not included in that
       output again, nor in any output if that one is `common`. */
    map once;
    map guards; /* the number in each such file's include guard */
    const source *common;
} includer;

/* Appends the `length` bytes of `file` at `start` to `out`, with their includes expanded. The text must
   outlive `out`. */
void include_expand(includer *includer, const char *file, text_cursor start, size_t length, source *out);

/* Appends shaders/Library/NAME.glsl, which has no includes of its own. */
void include_builtin(const char *name, source *out);

/* Finds the letter case that a path has on disk, whether or not the file system is case-sensitive. A
   case_index lists each folder only once. Start one as `{.arena.host = host, .names.host = host}`. */
#pragma once

#include "core/arena.h"
#include "core/map.h"

typedef struct case_index {
    arena arena; /* its `failed` flag is set if memory ran out */
    map names;
} case_index;

/* Returns `written` with each component in the letter case that it has under `folder`, or NULL if a component
   matches no name or several. The result lives in `arena`. */
const char *path_case_on_disk(case_index *case_index, arena *arena, const char *folder, const char *written);

/* Returns whether the file system ignores the letter case of `written`, which must be an existing file. */
bool path_case_is_ignored(arena *arena, const char *folder, const char *written);

void case_index_free(case_index *case_index);

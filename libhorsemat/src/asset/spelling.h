/* How paths are spelt on disk, whether or not the file system minds letter case. Each folder is listed once.
   Start one as `{.arena.host = host, .names.host = host}`. */
#pragma once

#include "core/arena.h"
#include "core/map.h"

typedef struct spelling {
    arena arena; /* arena.failed: memory ran out */
    map names;
} spelling;

/* `written` with each step in the letter case that it has under `folder`. NULL if a step matches nothing, or
   several names. The result lives in `arena`. */
const char *spelling_on_disk(spelling *spelling, arena *arena, const char *folder, const char *written);

/* Whether a file that opens as `written` would open in another letter case too. */
bool spelling_is_lax(arena *arena, const char *folder, const char *written);

void spelling_free(spelling *spelling);

/* Limits which files a load may read, so that a downloaded material cannot name the user's other files. */
#pragma once

#include "core/map.h"
#include "core/object.h"
#include "core/report.h"

typedef struct boundary {
    object base;
    arena arena;
    map folders;   /* their real paths, each under its hash */
    map servers;   /* of those that are on the network, under the hashes of their names */
    uint64_t hash; /* of them all */
} boundary;

/* Creates a boundary around some folders or single files. Those that do not exist are left out. Returns NULL
   when memory runs out. */
boundary *boundary_create(const host *host, const char *const *paths, size_t count);

/* Reports a path that names a server on which the boundary has nothing, and returns false for it. Such a path
   must not even be looked up, since Windows would log on there with the user's credentials. */
bool boundary_check_server(const boundary *boundary, const char *written, place place, report *report);

/* Returns whether a file lies inside, once its links are resolved. So does everything for a NULL boundary,
   and so does whatever is not on disk, such as a file of the host's. */
bool boundary_allows(const boundary *boundary, arena *arena, const char *path);

/* Does the same, and reports a file that lies outside by the name under which it was `written`. */
bool boundary_check(const boundary *boundary, const char *path, const char *written, place place,
                    report *report);

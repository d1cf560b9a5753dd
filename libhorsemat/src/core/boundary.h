/* Limits which files a load may read, so that a downloaded material cannot read the user's other files. */
#pragma once

#include "core/map.h"
#include "core/object.h"
#include "core/report.h"

typedef struct boundary {
    object base;
    arena arena;
    map folders;   /* the real path of each allowed folder or file, by its hash */
    map servers;   /* the Windows servers that those paths are on, by the hash of their names */
    uint64_t hash; /* a hash of all the paths */
} boundary;

/* Creates a boundary around some folders or single files. Those that do not exist are left out. Returns NULL
   when memory runs out. */
boundary *boundary_create(const host *host, const char *const *paths, size_t count);

/* Reports a Windows network path whose server is not in the boundary, and returns false for it. Such a path
   must not even be looked up, since Windows would log on to the server with the user's credentials. */
bool boundary_check_server(const boundary *boundary, const char *written, place place, report *report);

/* Returns whether a file is inside the boundary, after resolving its links. A NULL boundary allows
   everything. A path that is not on disk, such as a file of the host's virtual file system, is always
   allowed. */
bool boundary_allows(const boundary *boundary, arena *arena, const char *path);

/* Works like boundary_allows, and also reports a file that is outside. The message quotes `written`. */
bool boundary_check(const boundary *boundary, const char *path, const char *written, place place,
                    report *report);

/* Manipulates paths, which use forward slashes. On Windows, a backslash is a separator too. Results are
   allocated in the arena, or point into the argument. */
#pragma once

#include "core/arena.h"

enum { PATH_MAX_LENGTH = 4096, PATH_MAX_COMPONENTS = 64 };

/* Returns the length of a path's root: "/", and on Windows also "C:/", "C:" or "//server/share/". It is 0 for
   a relative path. */
size_t path_root_length(const char *path);

/* Returns the length of "//server" in a Windows network path, or 0 for any other. Device paths count too. */
size_t path_server_length(const char *path);

/* Returns whether a path has a root. "C:/" counts on every system, since documents move between systems. */
bool path_is_absolute(const char *path);

/* Returns the last component of a path. */
const char *path_name(const char *path);

/* Returns the path without its last component. That is at least the root, and is "" for a bare name. */
const char *path_folder(arena *arena, const char *path);

/* Joins `path` onto `folder`, unless `path` is absolute. It keeps ".." components, since `folder` may contain
   symbolic links. */
const char *path_join(arena *arena, const char *folder, const char *path);
const char *path_absolute(arena *arena, const char *path);

/* Removes "." and "name/.." components, without looking at the disk. Returns false if the path is too
   long. */
bool path_simplify(const char *path, char simplified[PATH_MAX_LENGTH]);

/* Returns whether a path is short enough to be worth searching for the file that it meant. */
bool path_is_plausible(const char *path);

/* Removes the "name/.." components of an existing file's path, unless the result would be a different
   file. */
const char *path_tidy(arena *arena, const char *path);

/* Returns whether an existing file is under `folder`. A symbolic link counts by its own location, not its
   target's. */
bool path_is_within(arena *arena, const char *path, const char *folder);

/* Converts a path from a user's file by replacing its backslashes with slashes. */
const char *path_from_user(arena *arena, const char *written);

/* Returns whether the path ends in `suffix`, ignoring ASCII letter case. */
bool path_has_suffix(const char *path, const char *suffix);

/* The number of names that a series of path_nearest calls may examine. It keeps thousands of misses in a
   folder of thousands of files fast. */
enum { PATH_GUESS_BUDGET = 500000 };

/* Returns the existing path under `folder` that the relative path `written` most likely meant, or NULL. */
const char *path_nearest(arena *arena, const char *folder, const char *written, size_t *budget);

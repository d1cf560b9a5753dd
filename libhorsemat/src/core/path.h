/* Manipulates paths as text, with forward slashes. On Windows a backslash counts as one too. Results live in
   the arena, or point into the argument. */
#pragma once

#include "core/arena.h"

enum { PATH_MAX_LENGTH = 4096, PATH_MAX_COMPONENTS = 64 };

/* Returns the length of the part that has no folder above it: "/", and on Windows also "C:/", "C:" or
   "//server/share/". It is 0 for a relative path. */
size_t path_root_length(const char *path);

/* Returns the length of "//server" in a Windows network path, or 0 for any other. Device paths count too. */
size_t path_server_length(const char *path);

/* Returns whether a path has a root. "C:/" counts on every system, since documents travel. */
bool path_is_absolute(const char *path);

/* Returns what follows the root and the last slash. */
const char *path_name(const char *path);

/* Returns what precedes the last slash, but at least the root, or "" for a bare name. */
const char *path_folder(arena *arena, const char *path);

/* Joins `path` onto `folder`, unless it is absolute. Any ".." stays, since `folder` may hold symbolic
   links. */
const char *path_join(arena *arena, const char *folder, const char *path);
const char *path_absolute(arena *arena, const char *path);

/* Removes "." and "name/.." components, by the text alone. Returns false if the path is too long. */
bool path_simplify(const char *path, char plain[PATH_MAX_LENGTH]);

/* Returns whether a path is short enough to be worth searching for the file that it meant. */
bool path_is_plausible(const char *path);

/* Returns the path of an existing file without its "name/.." steps, if that is still the same file. */
const char *path_tidy(arena *arena, const char *path);

/* Returns whether an existing file is under `folder`. A symbolic link counts by its own location, not its
   target's. */
bool path_is_within(arena *arena, const char *path, const char *folder);

/* Returns a path as a user wrote it in a file, with any backslashes turned to slashes. */
const char *path_from_user(arena *arena, const char *written);

/* Returns whether the path ends in `suffix`, ignoring ASCII letter case. */
bool path_has_suffix(const char *path, const char *suffix);

/* This limits how many names a series of path_nearest calls may examine, so that thousands of misses in a
   folder of thousands of files stay fast. */
enum { PATH_GUESS_BUDGET = 500000 };

/* Returns the existing path under `folder` that the relative path `written` most likely meant, or NULL. */
const char *path_nearest(arena *arena, const char *folder, const char *written, size_t *budget);

/* Paths as text, with forward slashes. Results live in the arena, or point into the argument. */
#pragma once

#include "core/arena.h"

enum { PATH_MAX_LENGTH = 4096, PATH_MAX_COMPONENTS = 64 };

bool path_is_absolute(const char *path);

/* What follows the last slash. */
const char *path_name(const char *path);

/* What precedes it; "" for a bare name. */
const char *path_folder(arena *arena, const char *path);

/* `path` under `folder`, unless it is absolute. ".." stays, since `folder` may hold symbolic links. */
const char *path_join(arena *arena, const char *folder, const char *path);
const char *path_absolute(arena *arena, const char *path);

/* Takes out "." and "name/.." steps, by the text alone. False if the path is too long. */
bool path_simplify(const char *path, char plain[PATH_MAX_LENGTH]);

/* Whether it is short enough to be worth a search, step by step, for what was meant. */
bool path_is_plausible(const char *path);

/* The path of an existing file without its "name/.." steps, if that is still the same file. */
const char *path_tidy(arena *arena, const char *path);

/* Whether an existing file is under `folder`. A link counts as being where it stands. */
bool path_is_within(arena *arena, const char *path, const char *folder);

/* A path as a user wrote it in a file, with any backslashes turned to slashes. */
const char *path_from_user(arena *arena, const char *written);

/* Ignores ASCII letter case. */
bool path_has_suffix(const char *path, const char *suffix);

/* How many names a run of path_nearest calls may look at: it bounds the time that thousands of misses in a
   folder of thousands take. */
enum { PATH_GUESS_BUDGET = 500000 };

/* The existing path under `folder` that the relative path `written` most likely meant, or NULL. */
const char *path_nearest(arena *arena, const char *folder, const char *written, size_t *budget);

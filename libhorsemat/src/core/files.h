/* Reads users' files. Each path is looked up in the host's virtual file system first, and then on disk. */
#pragma once

#include "core/os.h"

/* These work like the os_ functions of the same names, but also see the host's files. */
os_file_info files_stat(const host *host, const char *path);
hm_status files_read(const char *path, size_t limit, buffer *contents);
hm_status files_read_and_info(const char *path, size_t limit, buffer *contents, os_file_info *info);

/* Returns a path that stays valid when the working folder changes: the host's name for the file, or else an
   absolute path. */
const char *files_stable_path(arena *arena, const char *path);

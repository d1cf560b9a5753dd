/* Reads users' files. It tries the host's own files first, such as those in a pack, and then the disk. */
#pragma once

#include "core/os.h"

/* These work like their os_ namesakes, but see the host's files too. */
os_file_info files_stat(const host *host, const char *path);
hm_status files_read(const char *path, size_t limit, buffer *contents);
hm_status files_read_and_info(const char *path, size_t limit, buffer *contents, os_file_info *info);

/* Returns a path that stays valid when the working folder changes: the host's name for the file, or else an
   absolute path. */
const char *files_stable_path(arena *arena, const char *path);

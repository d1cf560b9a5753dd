/* Reading users' files: the host's own, such as those in a pack, and then those on disk. */
#pragma once

#include "core/os.h"

/* As os_stat and os_read_file. */
os_file_info files_stat(const host *host, const char *path);
hm_status files_read(const char *path, size_t limit, buffer *contents);

/* One that still leads to the file when the working folder has changed: the host's name for it, or else
 * absolute. */
const char *files_stable_path(arena *arena, const char *path);

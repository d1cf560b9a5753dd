/* Implements a disk cache: a folder of results that are slow to compute, stored by key. Several processes may
   share it. Any file in it may be damaged or deleted, since each has a checksum and any error counts as a
   miss. A NULL folder disables the cache.

   Keys include BUILD_HASH, so entries of another build are never used, and there is no format version to
   maintain. */
#pragma once

#include "core/buffer.h"

/* A hash of the library's sources and shaders, which the build generates. */
extern const uint64_t BUILD_HASH;

/* Reads an entry into the empty `contents`. Returns false if there is no valid entry. */
bool disk_cache_get(const char *folder, uint64_t key, buffer *contents);

/* Stores `data` followed by `tail`, which may be empty. When the folder exceeds its size limit, the least
   recently used entries are deleted. HORSEMAT_CACHE_MB sets the limit. */
void disk_cache_put(const host *host, const char *folder, uint64_t key, const void *data, size_t size,
                    const void *tail, size_t tail_size);

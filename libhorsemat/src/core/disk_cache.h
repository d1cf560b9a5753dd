/* Implements a disk cache: a folder of results that are slow to compute, stored by key. Processes may share
   it, and any of its files may be damaged or deleted: each holds a checksum, and any error counts as a miss.
   A NULL folder disables the cache.

   Results of another build are never used, so changing an algorithm needs no version to be raised. */
#pragma once

#include "core/buffer.h"

/* This is a hash of the library's sources and shaders. The build generates it. */
extern const uint64_t BUILD_HASH;

/* Reads an entry into the empty `contents`. Returns false if there is no valid entry. */
bool disk_cache_get(const char *folder, uint64_t key, buffer *contents);

/* Stores `data` followed by `tail`, which may be empty. The least recently used entries are deleted when the
   folder is past its limit, which is HORSEMAT_CACHE_MB if that is set. */
void disk_cache_put(const host *host, const char *folder, uint64_t key, const void *data, size_t size,
                    const void *tail, size_t tail_size);

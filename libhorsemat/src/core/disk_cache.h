/* A folder of results that are slow to compute, by key. Processes may share it, and any of its files may be
   damaged or deleted: each holds a checksum, and a fault of any kind is only a miss. A NULL folder is no
   cache.

   Results of another build are never used, so changing an algorithm needs no version to be raised. */
#pragma once

#include "core/buffer.h"

/* Of the library's sources and shaders. Generated. */
extern const uint64_t BUILD_HASH;

/* Fills the empty `contents`, if there is a sound entry. */
bool disk_cache_get(const char *folder, uint64_t key, buffer *contents);

/* The entry is `data` and then `tail`, which may be empty. The least recently used entries go when the folder
   is past its limit, which is HORSEMAT_CACHE_MB if that is set. */
void disk_cache_put(const host *host, const char *folder, uint64_t key, const void *data, size_t size,
                    const void *tail, size_t tail_size);

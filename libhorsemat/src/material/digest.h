/* Hashes an instance, to tell whether it would still look the same. */
#pragma once

#include "material/instance.h"

/* Returns what hm_instance_digest gives. */
uint64_t digest_instance(const instance *instance, const char *cache_folder);

/* Hashes the stamps of the files of the instance's textures. It is 0 if there are none. */
uint64_t digest_file_stamps(const instance *instance);

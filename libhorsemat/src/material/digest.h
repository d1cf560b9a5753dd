/* Hashes an instance, to tell whether it would still look the same. */
#pragma once

#include "material/instance.h"

/* Implements hm_instance_digest. */
uint64_t digest_instance(const instance *instance, const char *cache_folder);

/* Hashes the stamps of the instance's texture files. Returns 0 if it has none. */
uint64_t digest_file_stamps(const instance *instance);

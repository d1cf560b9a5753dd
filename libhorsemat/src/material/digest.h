/* Telling whether a material would still look the same. */
#pragma once

#include "material/instance.h"

/* As hm_instance_digest. */
uint64_t digest_instance(const instance *instance, const char *cache_folder);

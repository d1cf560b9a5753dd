/* Builds the built-in studio: a neutral room with three soft boxes, and a key light. It is computed, not
   stored. */
#pragma once

#include "render/environment.h"

hm_status studio_create_environment(const host *host, const char *cache, environment **out);
hm_light studio_key_light(void);

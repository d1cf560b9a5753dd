/* Defines an environment: light from all around, prefiltered on the CPU so that every backend shares the
   result.

   It is an atlas of octahedral tiles: one for each eighth of roughness, from a mirror to 1, and then the
   irradiance; and lists of its bright directions and its key lights. Library/Environment.glsl knows the same
   layout. It never changes once made. */
#pragma once

#include "material/texture.h"

typedef struct environment {
    object base;
    image atlas;
    texture *source; /* what it was made from, for a sharp sky; a strong reference, or NULL */
} environment;

static inline bool environment_is_uniform(const environment *environment) {
    return environment->atlas.width == 1;
}

static inline bool environment_is_black(const environment *environment) {
    const float *color = environment->atlas.pixels;
    return environment_is_uniform(environment) && color[0] == 0 && color[1] == 0 && color[2] == 0;
}

/* These create an environment. They touch nothing shared, and need no lock. Prefiltering runs a second thread
   until it returns. `cache` is a disk cache's folder, or NULL. */
hm_status environment_from_color(const host *host, const float color[3], environment **out);
hm_status environment_from_image(const host *host, const image *panorama, const char *cache,
                                 environment **out);
hm_status environment_from_file(const host *host, const char *path, const char *cache, environment **out);

/* Creates an environment from a computed panorama. `generate` makes the panorama, with 4 channels, unless the
   result for `key` is in the cache. */
typedef hm_status environment_generator(const host *host, const void *user, image *panorama);
hm_status environment_from_generator(const host *host, environment_generator *generate, const void *user,
                                     uint64_t key, const char *cache, environment **out);

/* Defines an environment map, which is prefiltered on the CPU so that every backend uses the same texels.

   It is stored as an atlas of octahedral tiles: one for each roughness from 0 to 1 in steps of 1/8, and one
   for irradiance. The atlas also lists importance-sampled directions and key lights. Library/Environment.glsl
   has the same layout. An environment is immutable. */
#pragma once

#include "material/texture.h"

typedef struct environment {
    object base;
    image atlas;
    /* The original panorama, for drawing a sharp sky. It is a strong reference, or NULL. */
    texture *source;
} environment;

static inline bool environment_is_uniform(const environment *environment) {
    return environment->atlas.width == 1;
}

static inline bool environment_is_black(const environment *environment) {
    const float *color = environment->atlas.pixels;
    return environment_is_uniform(environment) && color[0] == 0 && color[1] == 0 && color[2] == 0;
}

/* These create an environment. They use no shared state, and need no lock. Prefiltering uses a second thread,
   which ends before they return. `cache` is the disk cache's folder, or NULL. */
hm_status environment_from_color(const host *host, const float color[3], environment **out);
hm_status environment_from_image(const host *host, const image *panorama, const char *cache,
                                 environment **out);
hm_status environment_from_file(const host *host, const char *path, const char *cache, environment **out);

/* Creates an environment from a computed panorama. `generate` makes the panorama, with 4 channels, unless the
   result for `key` is in the cache. */
typedef hm_status environment_generator(const host *host, const void *user, image *panorama);
hm_status environment_from_generator(const host *host, environment_generator *generate, const void *user,
                                     uint64_t key, const char *cache, environment **out);

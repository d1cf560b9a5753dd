/* Finds the maps that determine a material's opacity. This applies only to the built-in shaders, which are
   known to take opacity from albedo's alpha, opacity and alpha_cutoff. */
#pragma once

#include "image/opacity.h"
#include "material/instance.h"

/* Holds the opacity sources that have the same UV mapping. A spec with no textures is empty. */
typedef struct opacity_spec {
    texture *textures[OPACITY_SOURCES]; /* each may be NULL */
    opacity_rule rule;
} opacity_spec;

/* Returns the setting that binds a texture to an opacity source, or NULL if the source has none. */
const setting *opacity_source(const instance *instance, size_t source);

/* Returns the opacity sources that have the same UV mapping as `entry`. */
opacity_spec opacity_spec_matching(const instance *instance, const entry *entry);

/* Returns the opacity sources that weight a map's texels when it is shrunk. */
opacity_spec opacity_spec_for_map(const instance *instance, const setting *map);

/* Returns the first source that has a texture, or OPACITY_SOURCES if the spec is empty. */
size_t opacity_spec_first(const opacity_spec *spec);

bool opacity_spec_equals(const opacity_spec *a, const opacity_spec *b);

/* Returns a hash that changes when the rule or a file does. */
uint64_t opacity_spec_stamp(const opacity_spec *spec);

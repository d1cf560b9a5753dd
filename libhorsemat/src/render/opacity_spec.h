/* Finds which of a material's maps decide where it shows. Only the built-in shaders are known to take their
 * opacity from albedo's alpha, opacity and alpha_cutoff. */
#pragma once

#include "image/opacity.h"
#include "material/instance.h"

/* Holds the sources of opacity that lie on the mesh in one way. It is empty if it has no texture. */
typedef struct opacity_spec {
    texture *textures[OPACITY_SOURCES]; /* each may be NULL */
    opacity_rule rule;
} opacity_spec;

/* Returns the setting that gives a source its texture, or NULL if it has none. */
const setting *opacity_source(const instance *instance, size_t source);

/* Returns the sources that lie on the mesh as `entry` does. */
opacity_spec opacity_spec_along(const instance *instance, const entry *entry);

/* Returns the sources that weight a map's texels when it is shrunk. */
opacity_spec opacity_spec_for_map(const instance *instance, const setting *map);

/* Returns the first source that has a texture, or OPACITY_SOURCES if the spec is empty. */
size_t opacity_spec_first(const opacity_spec *spec);

bool opacity_spec_equals(const opacity_spec *a, const opacity_spec *b);

/* Returns a hash that changes when the rule or a file does. */
uint64_t opacity_spec_stamp(const opacity_spec *spec);

/* Defines an instance: a definition with some of its values overridden. It stores only the overrides. */
#pragma once

#include "material/definition.h"

typedef struct instance {
    object base;
    definition *definition; /* a strong reference */
    settings overrides;
    uint32_t definition_revision;
    uint64_t revision; /* increases whenever the instance's appearance may have changed */
} instance;

/* Creates an instance with no overrides. Returns NULL when memory runs out. */
instance *instance_create(definition *definition);

/* Updates an instance whose definition has been replaced. Call it before any of the functions below. */
void instance_sync(instance *instance);

static inline shader *instance_shader(const instance *instance) {
    return instance->overrides.shader;
}

/* Returns the instance's override, else the definition's setting, else NULL for the shader's default. */
const setting *instance_setting(const instance *instance, const property *property);
keyword_set instance_keywords(const instance *instance);
states instance_states(const instance *instance);

hm_status instance_find_property(const instance *instance, const char *name, const property **property);

/* Reads a property's value, as floats or as one integer. */
hm_status instance_get_numbers(const instance *instance, const property *property, bool is_integer,
                               void *values, size_t count);

/* These override a property's numbers. If it has a texture, the numbers are its factor. */
hm_status instance_set_floats(instance *instance, const property *property, const float *values,
                              size_t count);
hm_status instance_set_integer(instance *instance, const property *property, int32_t value);

/* Overrides a property's texture. A NULL texture resets a [Map] to the shader's default constant. */
hm_status instance_set_texture(instance *instance, const property *property, texture *texture);

/* Moves all of `settings`, which must be for the same shader, into the overrides. On failure, it moves
   none. */
hm_status instance_set_all(instance *instance, settings *settings);
hm_status instance_reset(instance *instance, const char *name);

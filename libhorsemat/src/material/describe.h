/* Describes an instance as JSON, or as the structs of the public header. */
#pragma once

#include "material/instance.h"

/* Writes the instance as one material document, with its parents and overrides merged in and its paths
   absolute. */
void describe_instance(const instance *instance, buffer *json);

/* Writes what an engine needs to draw the instance: all its keywords, and all its states. */
void describe_variant(const instance *instance, buffer *json);

/* Converts a setting to an hm_parameter_setting. `setting` is NULL for a parameter that has the shader's
 * default. */
hm_parameter_setting describe_setting(const setting *setting);
hm_states describe_states(const instance *instance);

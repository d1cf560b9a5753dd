/* An instance as JSON, and as the structs of the public header. */
#pragma once

#include "material/instance.h"

/* As one material document, with its parents and overrides folded in and its paths absolute. */
void describe_instance(const instance *instance, buffer *json);

/* What an engine needs to draw it: all its keywords, and all its states. */
void describe_variant(const instance *instance, buffer *json);

/* `setting` is NULL for a parameter that has the shader's default. */
hm_setting describe_setting(const setting *setting);
hm_states describe_states(const instance *instance);

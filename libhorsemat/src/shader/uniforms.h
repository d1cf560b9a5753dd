/* Declares a shader's properties as GLSL: the uniform block, the samplers, and an accessor get_<name>() for
   each. */
#pragma once

#include "shader/variant.h"

/* These return a property's names in GLSL. A plain property keeps its own name, unless that would hide a
   built-in name. A [Map] is always renamed, so that GLSL which bypasses its accessor fails to compile instead
   of silently ignoring the texture. */
const char *uniforms_value_name(const property *property, arena *arena);
const char *uniforms_sampler_name(const property *property, arena *arena);
const char *uniforms_options_name(const property *property, arena *arena);

void uniforms_declare(const variant *variant, source *out);

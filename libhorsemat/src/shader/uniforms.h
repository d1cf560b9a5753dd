/* A shader's properties as GLSL: the uniform block, the samplers, and an accessor get_<name>() for each. */
#pragma once

#include "shader/variant.h"

/* A plain property keeps its own name, unless that would hide a given variable. A [Map] never does, so that
   GLSL which passes its accessor by fails to compile, and does not quietly ignore the texture. */
const char *uniforms_value_name(const property *property, arena *arena);
const char *uniforms_sampler_name(const property *property, arena *arena);
const char *uniforms_options_name(const property *property, arena *arena);

void uniforms_declare(const variant *variant, source *out);

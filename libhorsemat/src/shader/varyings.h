/* Declares the varyings that pass from stage to stage.

   Every stage calls its own output v_uv, and the geometry and tessellation stages read in_uv[i]. GLSL 330
   links varyings by name, and a stage cannot have an input and an output with the same name, so macros give
   each link its own names. */
#pragma once

#include "shader/shader.h"

/* The locations from here on are free for authors' own varyings. */
enum { VARYING_COUNT = 6 };

/* Returns whether `name` is v_uv or another built-in varying. */
bool varyings_is_builtin(const char *name);

/* Declares the varyings for one stage, with copy_vertex(i) and hm_interpolate() in the stages that need
   them. */
void varyings_declare(const shader *shader, hm_stage stage, source *out);

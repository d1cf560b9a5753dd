/* Declares the variables that pass from stage to stage.

   Every stage calls its own v_uv, and the geometry and tessellation stages read in_uv[i]. OpenGL links by
   name, and one stage cannot have an input and an output of one name, so macros give each hop its own. */
#pragma once

#include "shader/shader.h"

/* The locations from here on are free for authors' own varyings. */
enum { VARYING_COUNT = 6 };

/* Returns whether `name` is v_uv or another built-in varying. */
bool varyings_is_builtin(const char *name);

/* Declares the varyings for one stage; and copy_vertex(i) or hm_interpolate(), where the stage has use for
   it. */
void varyings_declare(const shader *shader, hm_stage stage, source *out);

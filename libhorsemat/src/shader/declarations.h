/* Adapts the top-level declarations of an author's GLSL, in Common and in stages that define main, to the
   code that we generate around it.

   GLSL written for another program has its own #version, and repeats declarations that we generate. Those
   lines are blanked. The author's own varyings get the same location in every stage, which SPIR-V needs. Line
   numbers do not change. A declaration that would never get a value, such as a uniform that is not a
   property, is an error. */
#pragma once

#include "shader/shader.h"

void declarations_adapt(shader *shader, report *report);

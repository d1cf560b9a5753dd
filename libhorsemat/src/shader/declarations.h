/* Fits the top level of an author's GLSL, in Common and in stages that define main, into what we put around
   it.

   GLSL written for elsewhere has its own #version, and declares what we declare too. Those lines are blanked.
   Varyings of the author's own get locations, the same in every stage, which Vulkan needs. No line moves.
   What nothing would feed, such as a uniform that is no property, is an error. */
#pragma once

#include "shader/shader.h"

void declarations_adapt(shader *shader, report *report);

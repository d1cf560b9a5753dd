/* Finds an environment's key lights: the few small, bright parts of it, such as a sun or a softbox.
   Library/Reflections.glsl corrects their reflections. */
#pragma once

#include "render/prefilter.h"

/* Lists the key lights, strongest first, and zeroes the rest of `lights`. */
void key_lights_find(const prefilter *prefilter, key_light lights[MAX_KEY_LIGHTS]);

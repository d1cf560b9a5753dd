/* Pads (dilates) a baked map, so that filtering and mips do not pick up the background around its UV
   islands. */
#pragma once

#include "image/image.h"

/* Gives each texel whose alpha is 0 the colour of the nearest texel whose alpha is not, in place. The image
   is RGBA floats, with no negative alpha. */
void padding_fill(const image *map);

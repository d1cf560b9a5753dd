/* Pads a baked map, so that filtering and mips find no foreign colour beyond the edges of its UV islands. */
#pragma once

#include "image/image.h"

/* Gives each texel whose alpha is 0 the colour of the nearest that has some, in place. The image is RGBA
   floats, with no negative alpha. */
void padding_fill(const image *map);

/* Builds the textures that depend on a material's opacity: mip chains in which transparent texels have no
   weight, and the coverage textures of a mask. Both are computed from the maps at full size, so the results
   are kept in the disk cache. */
#pragma once

#include "render/texture_pixels.h"

/* Builds the mip levels for a spec whose `opacity` is not empty. Free `out` even if this fails. */
hm_status opacity_pixels_decode(const texture_spec *spec, const char *cache_folder, opacity_memo *memo,
                                mips *out);

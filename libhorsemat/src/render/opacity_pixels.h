/* Makes the textures that depend on a material's opacity: its maps with what is hidden kept out, and a mask's
 * coverage. Both come from the maps at their full size, so the results are kept in the disk cache. */
#pragma once

#include "render/texture_pixels.h"

/* Makes the levels of a spec whose `opacity` is not empty. Free `out` even if it fails. */
hm_status opacity_pixels_decode(const texture_spec *spec, const char *cache_folder, opacity_memo *memo,
                                mips *out);

/* Makes mips in which each texel counts by how much of it shows, so that what is hidden does not bleed. */
#pragma once

#include "image/mips.h"

/* Shrinks the RGBA `source` as `request` asks, and makes its mips. `plane` is from opacity_combine. A texel
   that is wholly hidden takes the colour of the nearest that show, since a device's filter mixes it with
   those.

   A level of the source's size keeps its alpha, and any other has its weights there. The source's alpha is
   overwritten. Call mips_free even if it fails. */
hm_status weighted_mips_make(const host *host, image *source, const image *plane, bool is_mask,
                             image_request request, mips *out);

/* Divides the alpha of each level from `first` on by the plane's mean there. With no plane, alpha becomes 1.
 */
hm_status weighted_mips_divide_alpha(const host *host, const image *plane, uint32_t first, mips *mips);

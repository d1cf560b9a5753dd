/* Generates mips in which each texel is weighted by its opacity, so that hidden colours do not bleed into
   visible ones. */
#pragma once

#include "image/mips.h"

/* Downscales the RGBA `source` as `request` asks, and generates its mips. `plane` comes from opacity_combine.
   A fully hidden texel takes the colour of the nearest visible ones, since the device's filter mixes it with
   them.

   A level of the source's own size keeps the source's alpha. Every other level has its weights in alpha. The
   source's alpha is overwritten. Call mips_free even if it fails. */
hm_status weighted_mips_make(const host *host, image *source, const image *plane, bool is_mask,
                             image_request request, mips *out);

/* Divides the alpha of each level from `first` on by the plane's mean over the same texel. If `plane` is
   NULL, alpha becomes 1. */
hm_status weighted_mips_divide_alpha(const host *host, const image *plane, uint32_t first, mips *mips);

/* Convolves an environment with a reflection lobe, without sampling and so without noise.

   The light is binned into a quadtree over the octahedral square, and each cell knows where its light is
   centred. A block of output texels then sums small cells nearby and large ones further off, as an n-body
   code does. Every photon is counted once, so a sun one texel wide keeps its exact energy. */
#pragma once

#include "image/image.h"

typedef struct prefilter prefilter;

/* Bins a panorama into the quadtree. Returns NULL when memory runs out. */
prefilter *prefilter_create(const host *host, const image *panorama);
void prefilter_destroy(const host *host, prefilter *prefilter);

/* Pass this in place of a GGX alpha to get the cosine lobe, which gives irradiance over pi. */
#define PREFILTER_COSINE (-1.0f)

/* Fills an octahedral tile of RGBA floats, whose rows are `pitch` floats apart, with what a GGX surface
   reflects when seen along its normal. */
void prefilter_fill(prefilter *prefilter, float alpha, uint32_t side, float *tile, size_t pitch);

/* Convolves an environment with a reflection lobe, without sampling and so without noise.

   The light is binned into a quadtree over the octahedral square, and each cell knows where its light is
   centred. A block of output texels then sums small cells nearby and large ones further off, as an n-body
   code does. Every photon is counted once, so a sun one texel wide keeps its exact energy. */
#pragma once

#include "image/environment_atlas.h"

#include <cglm/cglm.h>

typedef struct prefilter prefilter;

/* Bins a panorama into the quadtree. Returns NULL when memory runs out. */
prefilter *prefilter_create(const host *host, const image *panorama);
void prefilter_destroy(const host *host, prefilter *prefilter);

/* Holds the light in one square of the quadtree. */
typedef struct prefilter_cell {
    vec4 light;  /* radiance times area, and then the area */
    vec4 center; /* weighted by light, and not normalised until the tree is whole */
} prefilter_cell;

/* This is the solid angle of a unit of a cell's area. */
#define PREFILTER_STERADIANS (2 * GLM_PIf * GLM_PIf)

enum { PREFILTER_CELL_COUNT = 64 * 64 };

/* Returns the level of the quadtree that has PREFILTER_CELL_COUNT cells, each about 3 degrees across. */
const prefilter_cell *prefilter_cells(const prefilter *prefilter);

/* Pass this in place of a GGX alpha to get the cosine lobe, which gives irradiance over pi. */
#define PREFILTER_COSINE (-1.0f)

/* Describes an octahedral tile of RGBA floats. */
typedef struct prefilter_tile {
    float alpha;
    uint32_t side; /* one more than a multiple of 8 */
    float *texels;
    size_t pitch;              /* floats from one row to the next */
    _Atomic uint32_t next_row; /* 0 at first */
} prefilter_tile;

/* Fills a tile with about what a GGX surface reflects when seen along its normal. Threads that pass the same
   tile share its rows, which changes no texel. */
void prefilter_fill(const prefilter *prefilter, prefilter_tile *tile);

/* Convolves an environment with a reflection lobe. It uses no random sampling, and so has no noise.

   The light is binned into a quadtree over the octahedral square, and each cell stores the centroid of its
   light. A block of output texels then sums small cells nearby and large cells further away, as in the
   Barnes-Hut method. All light is counted exactly once, so a sun that is one texel wide keeps its energy. */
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
    vec4 center; /* the light-weighted mean direction, which is normalised once the tree is built */
} prefilter_cell;

/* The solid angle that corresponds to a cell area of 1. */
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
    size_t pitch;              /* the number of floats from one row to the next */
    _Atomic uint32_t next_row; /* initialise it to 0 */
} prefilter_tile;

/* Fills a tile with an approximation of what a GGX surface reflects when seen along its normal. Several
   threads may fill one tile, and the result is the same. */
void prefilter_fill(const prefilter *prefilter, prefilter_tile *tile);

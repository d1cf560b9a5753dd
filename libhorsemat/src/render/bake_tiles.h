/* Defines a bake, which is drawn in tiles to limit its memory. The tiles are either averaged into a map or
   counted into statistics. */
#pragma once

#include "image/image.h"
#include "shader/bake.h"

#include <cglm/cglm.h>

/* Holds the samples of a rectangle of texels. Its rows go from the bottom up, as the device returns them. */
typedef struct bake_tile {
    uint32_t x, y, width, height; /* in the map's texels */
    uint32_t samples;             /* samples along each side of a texel */
    uint32_t stride, rows;        /* in samples; a tile at the map's edge does not use them all */
    const vec4 *values;
    /* Red is the number of triangles over each sample. It is NULL unless the job needs coverage. */
    const vec4 *coverage;
} bake_tile;

typedef struct bake_job {
    uint32_t width, height, samples;
    float uv_origin[2], uv_extent[2];
    bake_block block;
    bool needs_coverage;
    void (*receive)(void *result, const bake_tile *tile);
    void *result;
} bake_job;

/* Averages a tile into an RGBA float `image`. If the tile has coverage, discarded samples count as zeros. */
void bake_tile_resolve(void *image, const bake_tile *tile);

/* Adds a tile of BAKE_DIFFERENCES, which must have coverage, to an hm_bake_stats. */
void bake_tile_count(void *stats, const bake_tile *tile);

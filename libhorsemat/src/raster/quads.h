/* Converts a strip's samples to the points that need shading.

   Shaders take derivatives between the pixels of a 2 x 2 square, so the points come in quads, as on a GPU.
   But triangles that share a vertex are merged into one quad (Fatahalian et al. 2010), so a smooth surface is
   shaded once for each pixel. A square has several quads only at silhouettes, creases and seams. */
#pragma once

#include "raster/rasterizer.h"

/* A quad's corners are bottom left, bottom right, top left and top right. */
enum { QUAD_CORNERS = 4, MAX_QUADS_IN_SQUARE = 16 };

/* The standard 16-sample pattern of GPUs. No two samples share a row or a column. */
extern const sample_pattern QUAD_SAMPLES;

typedef struct quad {
    uint16_t x, y; /* the pixel of the first corner */
    uint32_t object;
    struct quad_corner {
        uint32_t first_index; /* identifies the triangle to interpolate */
        /* The fraction of the pixel covered; 0 for a helper corner, used only for derivatives. */
        float weight;
        float x, y; /* the centroid of the covered samples, within the pixel */
    } corners[QUAD_CORNERS];
} quad;

typedef struct quad_list {
    ARRAY(quad) quads;
} quad_list;

/* Rasterises the rows from a strip boundary, and appends their quads. A pixel's weights add up to the
   fraction of it that is covered. */
hm_status quads_from_rows(const rasterizer *rasterizer, uint32_t first_row, uint32_t rows, quad_list *list);

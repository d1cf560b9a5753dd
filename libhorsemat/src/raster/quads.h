/* Turns a strip's samples into the points to shade.

   Shaders take derivatives between the pixels of a 2 x 2 square, so the points come in quads, as on a GPU.
   But triangles that share a vertex share a quad (Fatahalian et al. 2010), so a smooth surface is shaded once
   for each pixel. A square has several quads only at silhouettes, creases and seams. */
#pragma once

#include "raster/rasterizer.h"

/* A quad's corners are bottom left, bottom right, top left and top right. */
enum { QUAD_CORNERS = 4, MAX_QUADS_IN_SQUARE = 16 };

/* This is the standard pattern of 16 samples in Direct3D and Vulkan. No two share a row or a column. */
extern const sample_pattern QUAD_SAMPLES;

typedef struct quad {
    uint16_t x, y; /* of the first corner */
    uint32_t object;
    struct quad_corner {
        uint32_t first_index; /* of the triangle to interpolate */
        float weight;         /* the share of the pixel; 0 for a corner that only serves derivatives */
        float x, y;           /* the middle of what it covers, within its pixel */
    } corners[QUAD_CORNERS];
} quad;

typedef struct quad_list {
    ARRAY(quad) quads;
} quad_list;

/* Draws a strip, and appends its quads. A pixel's weights add up to the share of it that is covered. */
hm_status quads_from_strip(rasterizer *rasterizer, uint32_t strip, quad_list *list);

/* Finds the nearest triangle at 16 samples in each pixel, one strip of rows at a time.

   Edges are evaluated in homogeneous coordinates (Olano and Greer 1997), so no triangle is clipped. The edge
   functions of two triangles that share an edge are exact negatives of each other, so a mesh has no
   cracks. */
#pragma once

#include "raster/view.h"

enum { RASTER_SAMPLES = 16, RASTER_STRIP_ROWS = 8, RASTER_NOTHING = -1 };

/* Holds where the samples lie in a pixel, from 0 to 1. */
typedef struct sample_pattern {
    float x[RASTER_SAMPLES], y[RASTER_SAMPLES];
} sample_pattern;

typedef struct raster_pixel {
    float depths[RASTER_SAMPLES];      /* from -1 to 1 */
    int32_t triangles[RASTER_SAMPLES]; /* indices into the strip's triangles, or RASTER_NOTHING */
} raster_pixel;

typedef struct raster_triangle {
    uint32_t object, first_index;
    uint16_t first_column, last_column, first_row, last_row;
} raster_triangle;

typedef struct raster_strip {
    ARRAY(raster_triangle) triangles;
} raster_strip;

typedef struct rasterizer {
    const host *host;
    const raster_view *view;
    const sample_pattern *pattern;
    vec4 *points;           /* every vertex in clip space, with X / W and Y / W in pixels */
    uint32_t *first_points; /* the index in `points` of each object's first vertex */
    raster_strip *strips;
    uint32_t pitch; /* the width, rounded up to an even number */
} rasterizer;

/* Transforms and culls the view's triangles, and sorts them into strips. It borrows the view and the pattern.
   Free the rasteriser even if this fails. It is immutable afterwards, so threads may share it. */
hm_status rasterizer_init(rasterizer *rasterizer, const host *host, const raster_view *view,
                          const sample_pattern *pattern);
void rasterizer_free(rasterizer *rasterizer);

/* Allocates the pixels of one strip, or returns NULL. Free them with host_free. */
raster_pixel *rasterizer_alloc_strip(const rasterizer *rasterizer);

/* Fills `pixels` with the rows from index * RASTER_STRIP_ROWS. */
void rasterizer_draw_strip(const rasterizer *rasterizer, uint32_t index, raster_pixel *pixels);

/* Holds a triangle's three edge functions, a x + b y + c of a screen position. Each is positive inside the
   triangle, and together they are proportional to the perspective-correct barycentric coordinates. */
typedef struct triangle_edges {
    double a[3], b[3], c[3];
    double determinant; /* positive if the corners run counter-clockwise */
} triangle_edges;

triangle_edges rasterizer_edges(const rasterizer *rasterizer, uint32_t object, uint32_t first_index);

static inline bool raster_is_front(const raster_object *object, double determinant) {
    return determinant * object->block.normal_matrix[0][3] > 0;
}

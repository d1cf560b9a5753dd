/* Defines a bounding volume hierarchy over triangles, and finds a ray's nearest hit.

   The nodes are in depth-first order, and each stores the node to skip to if a ray misses it. So traversal
   needs no stack, and Library/Rays.glsl traverses the same layout. */
#pragma once

#include "core/host.h"
#include "core/status.h"

#include <cglm/cglm.h>

enum { BVH_MAX_LEAF = 2 };

typedef struct bvh_node {
    vec3 low;
    uint32_t skip; /* the first node after this one's subtree */
    vec3 high;
    /* A leaf's range of triangles. The count is 0 for an inner node. */
    uint32_t first : 29, count : 3;
} bvh_node;

typedef struct bvh_triangle {
    vec3 corner, edges[2]; /* counter-clockwise from the front */
    uint32_t source;       /* the caller's id for the triangle */
} bvh_triangle;

typedef struct bvh {
    const host *host;
    ARRAY(bvh_node) nodes;
    ARRAY(bvh_triangle) triangles;
} bvh;

typedef struct bvh_hit {
    uint32_t source;
    float distance; /* scaled by BACK_FACE_BIAS for a back face */
    bool is_front;
    uint32_t steps; /* the number of nodes visited, which is set even if nothing was hit */
} bvh_hit;

/* Start with a zeroed hierarchy that has its host set, add triangles, and then build it. Building reorders
   the triangles. */
hm_status bvh_add(bvh *bvh, vec3 corners[3], uint32_t source);
hm_status bvh_build(bvh *bvh);
void bvh_free(bvh *bvh);

/* Finds the nearest triangle along a ray, from either side. Of two coincident triangles, it takes the one
   that faces the ray. Returns false if there is no hit. */
bool bvh_trace(const bvh *bvh, vec3 origin, vec3 direction, bvh_hit *hit);

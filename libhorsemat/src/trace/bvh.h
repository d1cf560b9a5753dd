/* Defines a bounding volume hierarchy over triangles, and finds where a ray first meets them.

   The nodes are in depth-first order, and each says where the walk goes on if a ray misses it. So a walk
   needs no stack, and Library/Rays.glsl takes the same one. */
#pragma once

#include "core/host.h"
#include "core/status.h"

#include <cglm/cglm.h>

enum { BVH_MAX_LEAF = 2 };

typedef struct bvh_node {
    vec3 low;
    uint32_t skip; /* the first node that is not under this one */
    vec3 high;
    uint32_t first : 29, count : 3; /* of a leaf's triangles; the count is 0 for an inner node */
} bvh_node;

typedef struct bvh_triangle {
    vec3 corner, edges[2]; /* counter-clockwise from the front */
    uint32_t source;       /* the caller's own number for it */
} bvh_triangle;

typedef struct bvh {
    const host *host;
    ARRAY(bvh_node) nodes;
    ARRAY(bvh_triangle) triangles;
} bvh;

typedef struct bvh_hit {
    uint32_t source;
    float distance; /* a little too long if it is a back face */
    bool is_front;
    uint32_t steps; /* the nodes that were visited, even if nothing was hit */
} bvh_hit;

/* Start a hierarchy zeroed but for its host, add triangles, and then build it, which reorders them. */
hm_status bvh_add(bvh *bvh, vec3 corners[3], uint32_t source);
hm_status bvh_build(bvh *bvh);
void bvh_free(bvh *bvh);

/* Finds the nearest triangle along a ray, from either side. Of two that lie back to back, it takes the one
 * that faces the ray. Returns false if there is none. */
bool bvh_trace(const bvh *bvh, vec3 origin, vec3 direction, bvh_hit *hit);

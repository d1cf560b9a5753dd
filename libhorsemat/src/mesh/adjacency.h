/* Finds which triangles of a mesh are neighbours, however the mesh is indexed. Vertices count as one where
   their positions, normals and UVs are equal.

   A corner is a place in the mesh's indices. It also stands for the half-edge from it to the next corner of
   its triangle. */
#pragma once

#include "mesh/mesh.h"

#define NO_CORNER UINT32_MAX

static inline uint32_t corner_next(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline uint32_t corner_previous(uint32_t corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

static inline vertex *corner_vertex(const mesh *mesh, uint32_t corner) {
    return &mesh->vertices.items[mesh->indices.items[corner]];
}

/* Returns whether two corners of a triangle are at one position. Such a triangle is no one's neighbour. */
bool triangle_is_collapsed(const mesh *mesh, uint32_t triangle);

/* Fills `twins`, which has room for every corner, with the half-edge that runs the other way along each one,
   or with NO_CORNER. Where more than two share an edge, they are paired in order. Takes linear time. */
hm_status adjacency_find_twins(const mesh *mesh, uint32_t uv_set, uint32_t *twins);

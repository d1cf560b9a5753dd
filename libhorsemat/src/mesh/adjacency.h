/* Finds which triangles of a mesh are neighbours, however the mesh is indexed. Vertices are treated as one if
   their positions, normals and UVs are equal.

   A corner is an index into the mesh's indices. It also identifies the half-edge from that corner to the next
   corner of its triangle. */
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

/* Returns whether two corners of a triangle have the same position. Such a triangle has no neighbours. */
bool triangle_is_collapsed(const mesh *mesh, uint32_t triangle);

/* Fills `twins`, which has one entry for every corner, with the opposite half-edge of each half-edge, or with
   NO_CORNER. If more than two half-edges share an edge, they are paired in order. Takes linear time. */
hm_status adjacency_find_twins(const mesh *mesh, uint32_t uv_set, uint32_t *twins);

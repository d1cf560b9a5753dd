/* Generates normals and tangents for meshes that lack them. Both functions expect the attribute to be
   zero. */
#pragma once

#include "mesh/mesh.h"

/* Generates normals that are smooth across shared vertices, with each face weighted by its angle there. */
void mesh_generate_normals(mesh *mesh);

/* Generates the same tangents as MikkTSpace, which normal maps are baked against, for UV set 0 or 1.

   The triangles around a vertex share a tangent if they form a fan: they are joined by edges, and their UVs
   have the same winding. A vertex that is in several fans is split. Takes linear time. */
hm_status mesh_generate_tangents(mesh *mesh, uint32_t uv_set);

/* Generates normals and tangents for meshes that lack them. Both functions expect the attribute to be
   zero. */
#pragma once

#include "mesh/mesh.h"

/* Generates normals that are smooth across shared vertices, with each face weighted by its angle there. */
void mesh_generate_normals(mesh *mesh);

/* Generates tangents by the MikkTSpace convention, which normal maps are baked in. A vertex on the seam
   between mirrored halves is split in two. */
hm_status mesh_generate_tangents(mesh *mesh);

/* Normals and tangents for meshes that come without. Both expect the attribute to be zero. */
#pragma once

#include "mesh/mesh.h"

/* Smooth across shared vertices, with each face weighted by its angle there. */
void mesh_generate_normals(mesh *mesh);

/* Follows the MikkTSpace convention, which normal maps are baked in. A vertex on the fold between mirrored
   halves is split in two. */
hm_status mesh_generate_tangents(mesh *mesh);

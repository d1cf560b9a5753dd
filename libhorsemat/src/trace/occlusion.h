/* Bakes a mesh's self-occlusion into its vertices. The result depends only on the mesh, so it is valid for
   every material, environment and view. */
#pragma once

#include "mesh/mesh.h"

enum { OCCLUSION_MAX_TRIANGLES = 1 << 20 };

/* Fills a mesh's `occlusion`, unless the mesh is already baked. It stays empty if the mesh is too large or
   too slow to trace, or does not occlude itself. Baking uses a second thread, which ends before this returns.
   `cache` is the disk cache's folder, or NULL. */
hm_status occlusion_bake(mesh *mesh, const char *cache);

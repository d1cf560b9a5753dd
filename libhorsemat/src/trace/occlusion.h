/* Works out how a mesh hides the sky from itself. The result depends on the mesh alone, so it serves every
   material, environment and view. */
#pragma once

#include "mesh/mesh.h"

enum { OCCLUSION_MAX_TRIANGLES = 1 << 20 };

/* Gives a mesh its `occlusion`, unless that has been done. A mesh gets none if it is too large or too slow to
   trace, or hides nothing of itself. It runs a second thread until it returns. `cache` is a disk cache's
   folder, or NULL. */
hm_status occlusion_bake(mesh *mesh, const char *cache);

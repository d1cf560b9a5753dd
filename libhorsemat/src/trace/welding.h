/* Welds the vertices of a mesh that are the same point of a smooth surface, as on the two sides of a UV
   seam. */
#pragma once

#include "mesh/mesh.h"

typedef struct welding {
    uint32_t point_count;
    uint32_t *points;  /* the point of each vertex */
    uint32_t *corners; /* positions in the mesh's index array, sorted by point */
    uint32_t *starts;  /* the start of each point's range in `corners`, and then the total */
} welding;

/* Free the result even if this fails. */
hm_status welding_create(const mesh *mesh, welding *out);
void welding_free(const host *host, welding *welding);

/* Joins the vertices of a mesh that are one point of a smooth surface, as on the two sides of a UV seam. */
#pragma once

#include "mesh/mesh.h"

typedef struct welding {
    uint32_t point_count;
    uint32_t *points;  /* of each vertex */
    uint32_t *corners; /* places in the mesh's indices, by point */
    uint32_t *starts;  /* of each point's part of `corners`, and then its end */
} welding;

/* Free the result even if this fails. */
hm_status welding_create(const mesh *mesh, welding *out);
void welding_free(const host *host, welding *welding);

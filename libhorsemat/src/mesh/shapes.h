/* Builds the preview shapes. */
#pragma once

#include "mesh/mesh.h"

enum { SHAPE_COUNT = HM_SHAPE_SHADERBALL + 1, SHAPE_DETAIL_COUNT = 3 };

/* Returns the lowest level of detail whose silhouette is accurate to a quarter of a pixel, in an image of
   this size. */
uint32_t shape_detail_for(uint32_t pixels);

hm_status shape_create(const host *host, hm_shape shape, uint32_t detail, mesh **out);

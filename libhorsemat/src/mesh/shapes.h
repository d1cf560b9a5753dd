/* Builds the preview shapes. */
#pragma once

#include "mesh/mesh.h"

enum { SHAPE_COUNT = HM_SHAPE_SHADERBALL + 1, SHAPE_DETAIL_COUNT = 3 };

/* Returns the lowest detail whose outline stays within a quarter pixel of the true one, in an image this
   large. */
uint32_t shape_detail_for(uint32_t pixels);

hm_status shape_create(const host *host, hm_shape shape, uint32_t detail, mesh **out);

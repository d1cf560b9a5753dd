/* Lists the optional parts of the reflection model. A shader pays for one only if its GLSL names the layer's
   fields; and if it has the layer's keyword, only in the variants where that is on. */
#pragma once

#include <stdint.h>

typedef enum layer {
    LAYER_CLEARCOAT,
    LAYER_SHEEN,
    LAYER_TRANSMISSION,
    LAYER_ANISOTROPY,
    LAYER_IRIDESCENCE,
    LAYER_SUBSURFACE,
    LAYER_HEIGHT,
    LAYER_DETAIL,
    LAYER_DISPERSION,
    LAYER_DIFFUSE_TRANSMISSION,
    LAYER_COUNT
} layer;

extern const struct layer_names {
    const char *keyword; /* USE_NAME; the library's macro is HM_LAYER_NAME */
    const char *fields;  /* of `surface`, with spaces between */
} LAYERS[LAYER_COUNT];

/* Returns a bit for each layer that has one of its fields after a dot in `glsl`. */
uint32_t layers_written_by(const char *glsl);

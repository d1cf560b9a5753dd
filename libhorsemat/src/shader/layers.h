/* Lists the optional layers of the reflection model. A layer is compiled into a shader only if the shader's
   GLSL names the layer's fields. If the shader has the layer's keyword, the layer is compiled only into the
   variants where that is on. */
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
    const char *fields;  /* the fields of `surface` that enable it, separated by spaces */
} LAYERS[LAYER_COUNT];

/* Returns a bit for each layer that has one of its fields after a dot in `glsl`. */
uint32_t layers_written_by(const char *glsl);

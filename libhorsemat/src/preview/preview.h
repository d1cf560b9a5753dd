/* Supplies the defaults that a render description leaves open: the shape, the lighting and the camera. Each
   context has one preview, which creates the shapes and the studio on first use. */
#pragma once

#include "mesh/shapes.h"
#include "preview/scenery.h"

typedef struct preview {
    const host *host;
    mesh *shapes[SHAPE_COUNT][SHAPE_DETAIL_COUNT];
    environment *studio, *black_environment;
    scenery scenery;
} preview;

void preview_free(preview *preview);

/* Finds a preview shape at the level of detail that `target` needs. The preview keeps ownership of the
   mesh. */
hm_status preview_shape(preview *preview, hm_shape shape, const image *target, mesh **out);

/* Lights the frame, aims its camera, and adds the sky and the ground. `subject` is the scene's only mesh if
   that has no transform, and otherwise NULL. The frame's scene may be replaced by a copy. */
hm_status preview_set_up(preview *preview, frame *frame, mesh *subject, bool has_ground);

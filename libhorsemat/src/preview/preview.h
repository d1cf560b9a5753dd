/* Fills in what an image's description leaves open: the shape, the lighting and the camera. A context keeps
   one, which makes the shapes and the studio when they are first needed. */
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

/* Gives a shape at the detail that `target` needs. The preview keeps ownership of the mesh. */
hm_status preview_shape(preview *preview, hm_shape shape, const image *target, mesh **out);

/* Lights the frame, aims its camera, and adds the sky and the ground. `subject` is the scene's one mesh if
   that is drawn where it was modelled, else NULL. The frame's scene may be swapped for a copy. */
hm_status preview_set_up(preview *preview, frame *frame, mesh *subject, bool has_ground);

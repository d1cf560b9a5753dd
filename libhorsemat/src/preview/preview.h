/* Fills in what a picture's description leaves open: the shape, the lighting and the camera. A context keeps
   one, which makes the shapes and the studio when they are first needed. */
#pragma once

#include "mesh/shapes.h"
#include "render/frame.h"

typedef struct preview {
    const host *host;
    mesh *shapes[SHAPE_COUNT][SHAPE_DETAIL_COUNT];
    environment *studio, *darkness;
} preview;

void preview_free(preview *preview);

/* Borrowed, at the detail that `target` needs. */
hm_status preview_shape(preview *preview, hm_shape shape, const image *target, mesh **out);

/* With no lights and no environment, gives the frame the studio. With only lights, it gives it darkness. */
hm_status preview_light(preview *preview, frame *frame);

/* If the camera stands on its target, frames the scene. `subject` is the scene's one mesh if that is drawn
   where it was modelled, else NULL; with it, this also works out how sharp the maps must be. */
void preview_aim(frame *frame, mesh *subject);

/* Positions a camera so that the whole subject is in view. */
#pragma once

#include "render/frame.h"

/* Sets the frame's camera. `subject` is the scene's only mesh, or NULL. `radius` is the radius of a bounding
   sphere around the centre of the subject's bounds. Returns the azimuth of a flat subject's front if the
   camera faces that front, and otherwise 0. */
float framing_aim(frame *frame, const mesh *subject, float radius, bool has_ground);

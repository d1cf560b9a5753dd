/* Places a camera so that it shows all of what is drawn. */
#pragma once

#include "render/frame.h"

/* Sets the frame's camera. `subject` is the scene's one mesh, or NULL. `radius` is that of a ball around the
   middle of the subject's bounds, which holds it. Returns the azimuth of a flat subject's front if that is
   where it is seen from, and otherwise 0. */
float framing_aim(frame *frame, const mesh *subject, float radius, bool has_ground);

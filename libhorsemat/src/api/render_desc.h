/* Checks an hm_render_desc, and converts it to a frame. It needs no lock, since the caller looks up the
   handles. */
#pragma once

#include "api/api.h"
#include "render/frame.h"

hm_status render_desc_read(const hm_render_desc *given, hm_render_desc *desc, frame *frame);
hm_status render_desc_read_target(const hm_image *target, frame *frame);

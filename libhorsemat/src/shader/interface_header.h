/* Writes the frame's and the object's uniform blocks as a C header, for hosts that fill them themselves. */
#pragma once

#include "core/buffer.h"

void interface_header_write(buffer *text);

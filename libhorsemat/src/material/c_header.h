/* Writes a shader's uniform block as a C struct, with its defaults, for C11 and C++11. */
#pragma once

#include "shader/shader.h"

void c_header_write(const shader *shader, buffer *text);

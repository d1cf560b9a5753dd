/* A shader's description as JSON, for tools and engines. */
#pragma once

#include "shader/shader.h"

void reflect_write(const shader *shader, buffer *json);

/* JSON Schemas (draft 2020-12) of the material file, from the tables that the parser reads. */
#pragma once

#include "shader/shader.h"

/* For the materials of one shader. */
void schema_write_for_shader(const shader *shader, buffer *json);

/* For all materials. Those that name one of the built-in shaders are held to its parameters. */
void schema_write_for_all(const shader *const *builtins, size_t count, buffer *json);

/* Writes JSON Schemas (draft 2020-12) of the material file, from the tables that the parser reads. */
#pragma once

#include "shader/shader.h"

/* Writes the schema for the materials of one shader. */
void schema_write_for_shader(const shader *shader, buffer *json);

/* Writes the schema for all materials. Those that name a built-in shader are checked against its
   parameters. */
void schema_write_for_all(const shader *const *builtins, size_t count, buffer *json);

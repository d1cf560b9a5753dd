/* Writes a shader's description as JSON, for tools and engines. */
#pragma once

#include "shader/variant.h"

void reflect_write(const variant *variant, buffer *json);

/* Adds hints to a compiler's errors, for the mistakes that authors usually make. */
#pragma once

#include "core/report.h"

/* Adds a hint to the last diagnostic, if a likely one is known. `glsl` is the whole text that was
   compiled. */
void compile_hints_add(report *report, const char *message, const char *glsl);

/* Adds hints to a compiler's errors, for the mistakes that authors usually make. */
#pragma once

#include "core/report.h"

/* Gives the diagnostic just added a hint, if there is a likely one. `glsl` is all that was compiled. */
void compile_hints_add(report *report, const char *message, const char *glsl);

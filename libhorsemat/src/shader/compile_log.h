/* Turns a GLSL compiler's log into diagnostics at the author's files and lines. */
#pragma once

#include "core/report.h"
#include "shader/source.h"

/* Reports the errors in a log, and always at least one. `source` is what was compiled, or NULL for a linker's
   log; `file` takes the errors that have no place of their own. */
void compile_log_report(const char *log, const source *source, const char *file, report *report);

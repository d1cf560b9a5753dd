/* Turns a GLSL compiler's log into diagnostics at the author's files and lines. */
#pragma once

#include "core/report.h"
#include "shader/source.h"

/* Reports the errors in a log, and always at least one. `source` is the text that was compiled, or NULL for a
   linker's log. Errors with no source location are reported at `file`. */
void compile_log_report(const char *log, const source *source, const char *file, report *report);

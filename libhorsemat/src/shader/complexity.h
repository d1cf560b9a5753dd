/* Rejects code that is too complex before any compiler sees it. Compilers recurse over an expression and
   expand macros without limit, so a few lines can overflow their stack or hang them, in the host's
   process. */
#pragma once

#include "shader/source.h"

/* Preprocesses the whole GLSL of one stage, and reports the first place that exceeds a limit. `file` is the
   shader's path. Returns whether the stage is safe to compile. */
bool complexity_check(const source *stage, bool is_for_spirv, const char *file, report *report);

/* Rejects code that is too complex before any compiler sees it. Compilers recurse over an expression and
   expand macros without limit, so a few lines can overflow their stack or hang them, in the host's
   process. */
#pragma once

#include "shader/shader.h"

void complexity_check(const shader *shader, report *report);

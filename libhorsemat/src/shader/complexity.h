/* Compilers recurse over an expression and expand macros without end, so a few lines can overflow their stack
   or hang them, in the host's process. This refuses such code before any compiler sees it. */
#pragma once

#include "shader/shader.h"

void complexity_check(const shader *shader, report *report);

/* Executes the preprocessor directives in a run's text. */
#pragma once

#include "shader/preprocess/run.h"

/* Returns the text's next token that is neither in a directive nor in a branch that is not taken. */
pp_token pp_read_text(pp_run *run);

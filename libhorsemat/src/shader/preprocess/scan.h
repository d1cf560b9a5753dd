/* Splits a run's text into tokens, as compilers do: lines that end in a backslash are joined, even inside a
   token, and comments are skipped. */
#pragma once

#include "shader/preprocess/run.h"

pp_token pp_scan(pp_run *run);

/* Returns the next token of this line, or PP_END. The newline is left to be read. */
pp_token pp_scan_in_line(pp_run *run);

/* Returns the character that follows the last token. */
char pp_peek(const pp_run *run);

/* Skips the rest of a line whose text is not GLSL, such as a #pragma's. */
void pp_skip_free_text(pp_run *run);

/* Expands macros. */
#pragma once

#include "shader/preprocess/run.h"

/* Returns the next token that a compiler would parse. */
pp_token pp_next(pp_run *run);

/* Appends the expansion of some tokens, taken alone, to `out`. */
void pp_expand_tokens(pp_run *run, const pp_token *tokens, size_t count, pp_tokens *out);

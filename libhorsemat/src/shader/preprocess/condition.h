/* Evaluates the expression of an #if. */
#pragma once

#include "shader/preprocess/run.h"

/* Evaluates tokens whose macros are expanded. Returns false if compilers may disagree on the result: the
   expression is malformed, divides by zero, or does not fit in 32 bits. */
bool pp_evaluate(const pp_tokens *tokens, bool *is_true);

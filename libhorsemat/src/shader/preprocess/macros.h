/* Keeps a run's macro definitions. */
#pragma once

#include "shader/preprocess/run.h"

/* Returns the macro that a word names, or NULL. Whether a driver defines a GL_ name is a choice. */
pp_macro *pp_find_macro(pp_run *run, pp_token name);

bool pp_is_defined(pp_run *run, pp_token name);

/* Defines a macro that compilers predefine. */
void pp_predefine(pp_run *run, const char *name, unsigned long value);

/* These read the rest of a #define or an #undef. */
void pp_define(pp_run *run);
void pp_undefine(pp_run *run);

/* Returns a number token. */
pp_token pp_number(pp_run *run, unsigned long value);

/* Begins and ends every call that takes an hm_load_desc. */
#pragma once

#include "api/api.h"

typedef struct loading {
    hm_load_desc desc; /* with a path, even if only text was given */
    loader loader;
} loading;

/* Checks the descriptor and starts a loader. `unnamed` is the path to use for text that comes without one. If
   this succeeds, call loading_end. */
hm_status loading_begin(loading *loading, hm_context *context, const hm_load_desc *given,
                        const char *unnamed);

/* Frees the loader, and returns the status of its diagnostics. If that is a failure, it releases `loaded`. */
hm_status loading_end(loading *loading, void *loaded);

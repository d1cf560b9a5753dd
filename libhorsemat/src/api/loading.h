/* Begins and ends every call that takes an hm_load_desc. */
#pragma once

#include "api/api.h"

typedef struct loading {
    hm_load_desc desc; /* with a path, even if only text was given */
    loader loader;
    /* These stand in for the context's and the caller's while the lock is released. */
    assets assets;
    report report;
} loading;

/* Checks the descriptor and starts a loader. `unnamed` is the path to use for text that comes without one. If
   this succeeds, call loading_end. */
hm_status loading_begin(loading *loading, hm_context *context, const hm_load_desc *given,
                        const char *unnamed);

/* Frees the loader, and returns the status of its diagnostics. If that is a failure, it releases `loaded`. */
hm_status loading_end(loading *loading, void *loaded);

/* Gives the loader its own copy of all that other calls may change, and releases the context's lock. Call
   loading_lock even if it fails. */
hm_status loading_unlock(loading *loading, hm_context *context);

/* Takes the lock again, and passes on the diagnostics and the shaders that were parsed. The loader may then
   only be freed. */
hm_status loading_lock(loading *loading, hm_context *context);

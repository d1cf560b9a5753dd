/* Implements the start and the end of every call that takes an hm_load_desc. */
#pragma once

#include "api/api.h"

typedef struct loading {
    hm_load_desc desc; /* its path is always set, even if only text was given */
    loader loader;
    /* These replace the context's assets and the caller's report while the lock is released. */
    assets assets;
    report report;
} loading;

/* Checks the descriptor and starts a loader. `unnamed` is the path to use for text that has no path. If this
   succeeds, call loading_end. */
hm_status loading_begin(loading *loading, hm_context *context, const hm_load_desc *given,
                        const char *unnamed);

/* Frees the loader, and returns the status of its diagnostics. If that is a failure, it releases `loaded`. */
hm_status loading_end(loading *loading, void *loaded);

/* Gives the loader a private copy of everything that other calls may change, and releases the context's lock.
   Call loading_lock afterwards, even if this fails. */
hm_status loading_unlock(loading *loading, hm_context *context);

/* Takes the lock again, and copies the diagnostics and the parsed shaders back. After that, the loader may
   only be freed. */
hm_status loading_lock(loading *loading, hm_context *context);

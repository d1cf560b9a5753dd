/* Implements hot reload. A thread polls the files of every live material, reloads the materials that have
   changed, and queues the results for watcher_apply. It reads, parses and checks files without the context's
   lock. */
#pragma once

#include "asset/load_record.h"
#include "core/os.h"

/* Checks that the fresh shader can replace the old one, and adds any errors to the report. It is called with
   the lock held, and may release the lock while it works. */
typedef void watcher_verifier(void *user, const shader *old, const shader *fresh, report *report);

/* A reloaded material that is waiting to replace the current one. */
typedef struct swap {
    definition *current, *fresh; /* strong references */
    load_record *record;         /* the record of `current`; if that has changed since, the swap is stale */
} swap;

typedef struct watcher {
    assets *assets;
    os_monitor *lock;
    watcher_verifier *verify;
    void *user;
    os_thread *thread;
    bool is_stopping;
    uint32_t milliseconds, changed_textures;
    ARRAY(swap) swaps;
    report report; /* the diagnostics of reloads that failed */
} watcher;

/* These start and stop the thread. Every function here is called with the lock held, and watcher_stop
   releases it while it waits. */
hm_status watcher_start(watcher *watcher, uint32_t milliseconds);
void watcher_stop(watcher *watcher);

/* Applies the queued reloads, and returns how many materials changed. Errors go to `into`, or to the log if
   that is NULL. */
uint32_t watcher_apply(watcher *watcher, report *into);

/* Implements hot reload. A thread polls the files of every live material, loads again those that have
   changed, and holds the results until they are asked for. It reads, parses and checks without the context's
   lock. */
#pragma once

#include "asset/load_record.h"
#include "core/os.h"

/* Adds to the report any error that keeps the fresh shader from replacing the old one. It is called with the
   lock held, and may release it meanwhile. */
typedef void watcher_verifier(void *user, const shader *old, const shader *fresh, report *report);

typedef struct swap {
    definition *current, *fresh; /* strong references */
    load_record *record;         /* the record that `current` had; if it has another now, the swap is stale */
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
    report report; /* of what could not be reloaded */
} watcher;

/* These start and stop the thread. Every function here is called with the lock held, and watcher_stop
   releases it while it waits. */
hm_status watcher_start(watcher *watcher, uint32_t milliseconds);
void watcher_stop(watcher *watcher);

/* Swaps in what is ready, and returns how many materials changed. `into` may be NULL. */
uint32_t watcher_apply(watcher *watcher, report *into);

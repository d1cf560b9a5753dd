/* One call's worth of loading: its options, its diagnostics, and how the paths in documents resolve. */
#pragma once

#include "asset/assets.h"
#include "core/json.h"

#define ROOT_MARKER "horsemat.toml"

typedef struct loader {
    assets *assets;
    const char *root;
    include_paths include_paths;
    bool stands_in; /* for missing textures */
    report *shared; /* the caller's; may be NULL */
    size_t guess_budget;
    arena lasting;

    /* These last for one item, such as one material of a library. */
    arena arena;
    report report;
} loader;

/* `folder` is where the search for the root starts. */
void loader_init(loader *loader, assets *assets, const hm_load_desc *desc, const char *folder,
                 report *shared);
void loader_free(loader *loader);

/* Ends an item: passes its diagnostics on to the caller's report, and returns their status. */
hm_status loader_end_item(loader *loader);

/* The file that a string in a document names. If there is none, reports that as `missing` and returns
   NULL. `what` is for the message: "texture". */
const char *loader_resolve(loader *loader, const json *json, const cJSON *node, diagnostic_code missing,
                           const char *what);

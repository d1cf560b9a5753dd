/* Holds one call's worth of loading: its options, its diagnostics, and how the paths in documents resolve. */
#pragma once

#include "asset/assets.h"
#include "asset/path_case.h"
#include "core/json.h"

#define ROOT_MARKER "horsemat.toml"

typedef struct loader {
    assets *assets;
    const char *root, *current_folder;
    bool is_root_given; /* by the caller, so that no marker moves it */
    bool is_root_known; /* and not merely the folder of the one file that is loaded */
    bool is_from_file;  /* paths in text from memory are the program's own, and need not be portable */
    include_paths include_paths;
    boundary *boundary;    /* borrowed; may be NULL */
    bool uses_placeholder; /* for missing textures */
    report *shared;        /* the caller's; may be NULL */
    size_t guess_budget;
    case_index case_index;
    arena call_arena;

    /* These last for one item, such as one material of a library. */
    arena arena;
    report report;
} loader;

void loader_init(loader *loader, assets *assets, const hm_load_desc *desc, boundary *boundary,
                 report *shared);
void loader_free(loader *loader);

/* Ends an item: passes its diagnostics on to the caller's report, and returns their status. */
hm_status loader_end_item(loader *loader);

/* Returns the file that a string in a document names. If there is none, it reports that as `missing` and
   returns NULL, as it does for one outside the boundary. `what` names the kind of file in the message, such
   as "texture". */
const char *loader_resolve(loader *loader, const json *json, const cJSON *node, diagnostic_code missing,
                           const char *what);

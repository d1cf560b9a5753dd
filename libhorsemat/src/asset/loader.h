/* Holds the state of one load call: its options and its diagnostics. It also resolves the paths in
   documents. */
#pragma once

#include "asset/assets.h"
#include "asset/path_case.h"
#include "core/json.h"

#define ROOT_MARKER "horsemat.toml"

typedef struct loader {
    assets *assets;
    const char *root, *current_folder;
    bool is_root_given; /* the caller chose the root, so horsemat.toml does not change it */
    bool is_root_known; /* the root is a library's, and not just the folder of a single file */
    bool is_from_file;  /* false for text from memory, whose paths are not checked for portability */
    include_paths include_paths;
    boundary *boundary;    /* borrowed; may be NULL */
    bool uses_placeholder; /* a missing texture is a warning, and is drawn in magenta */
    report *shared;        /* the caller's report; may be NULL */
    size_t guess_budget;
    case_index case_index;
    arena call_arena;

    /* These are reset after each item, such as one material of a library. */
    arena arena;
    report report;
} loader;

void loader_init(loader *loader, assets *assets, const hm_load_desc *desc, boundary *boundary,
                 report *shared);
void loader_free(loader *loader);

/* Ends an item: copies its diagnostics to the caller's report, and returns their status. */
hm_status loader_end_item(loader *loader);

/* Resolves a path in a document to an existing file. If there is none, it reports the diagnostic `missing`
   and returns NULL. It also reports a file outside the boundary, and returns NULL for it. `what` names the
   kind of file in the message, such as "texture". */
const char *loader_resolve(loader *loader, const json *json, const cJSON *node, diagnostic_code missing,
                           const char *what);

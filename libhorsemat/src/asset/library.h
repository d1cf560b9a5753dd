/* A folder of materials, all loaded and checked up front. */
#pragma once

#include "asset/load.h"

typedef struct library_entry {
    const char *key, *path, *root;
    definition *definition;    /* a strong reference; NULL if the material has errors */
    const char *name, *shader; /* the definition's, when it was loaded */
    hm_status status;          /* and why not */
    const char *message;
} library_entry;

typedef struct library {
    object base;
    arena arena;
    ARRAY(library_entry) entries; /* sorted by key */
    bool lists_files;
    ARRAY(const char *) others; /* the paths under its folder of the files that are no materials */
} library;

/* `path` is a folder, or one material file. `lists_files` is as in hm_load_desc. */
hm_status library_load(loader *loader, const char *path, bool lists_files, library **out);

/* Writes what hm_library_files gives. */
void library_write_files(const library *library, buffer *json);

/* By key, else by a name that only one material has. */
hm_status library_find(const library *library, const char *key, size_t *index);

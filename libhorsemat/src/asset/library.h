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
} library;

/* `path` is a folder, or one material file. */
hm_status library_load(loader *loader, const char *path, library **out);

/* By key, else by a name that only one material has. */
hm_status library_find(const library *library, const char *key, size_t *index);

/* Loads and checks a whole folder of materials at once. */
#pragma once

#include "asset/load.h"

typedef struct library_entry {
    const char *key, *path, *root;
    definition *definition;    /* a strong reference; NULL if the material has errors */
    const char *name, *shader; /* copied from the definition when it was loaded */
    hm_status status;          /* the result of loading it; `message` explains a failure */
    const char *message;
} library_entry;

typedef struct library {
    object base;
    arena arena;
    ARRAY(library_entry) entries; /* sorted by key */
    bool lists_files;
    ARRAY(const char *) others; /* the relative paths of the files that are not materials, sorted */
} library;

/* Loads a library from `path`, which is a folder or one material file. `lists_files` is as in
   hm_load_desc. */
hm_status library_load(loader *loader, const char *path, bool lists_files, library **out);

/* These write the results of hm_library_table and hm_library_files. */
void library_write_table(const library *library, buffer *strings);
void library_write_files(const library *library, buffer *json);

/* Finds a material by its key or, failing that, by a name that only one material has. */
hm_status library_find(const library *library, const char *key, size_t *index);

/* Records the options and the files that a material was loaded with, so that hot reload can load it again. */
#pragma once

#include "asset/loader.h"
#include "material/definition.h"

/* A record never changes once its material is loaded, except for `watch`. */
typedef struct load_record {
    object base;
    arena arena;
    hm_load_desc desc;  /* with absolute paths */
    boundary *boundary; /* a strong reference, or NULL */
    dependencies documents, textures;
    shader *shader; /* a strong reference */
    /* The state of hot reload, which only the watcher's thread uses. */
    struct {
        uint64_t polled_stamp;    /* of the source files, at the last poll */
        uint64_t attempted_stamp; /* of the source files, at the last attempt to reload */
        uint64_t texture_stamp;   /* at the last poll; 0 before the first */
        uint64_t error_hash;      /* of the last diagnostics that were reported */
        uint32_t polls_until_retry;
    } watch;
} load_record;

/* Creates a record of the loader's options. Returns NULL when memory runs out. */
load_record *load_record_create(loader *loader, const char *path, const char *text);
void load_record_add(load_record *record, dependencies *list, const char *path, uint64_t stamp);

/* Chooses between the stamps that the files had when they were loaded, and those that they have now. */
typedef enum stamp_time { STAMPS_AT_LOAD, STAMPS_NOW } stamp_time;

/* These hash the stamps of the material's source files (its documents and its shader's files), and of its
   textures. */
uint64_t load_record_source_stamp(const load_record *record, stamp_time time);
uint64_t load_record_texture_stamp(const load_record *record, stamp_time time);

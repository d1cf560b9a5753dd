/* Holds how a material was loaded, and from which files, so that it can be loaded again when they change. */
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
    /* Only the watcher's thread uses this. */
    struct {
        uint64_t seen, tried, textures, error_hash;
        uint32_t polls_until_retry;
    } watch;
} load_record;

/* Creates a record of the loader's options. Returns NULL when memory runs out. */
load_record *load_record_create(loader *loader, const char *path, const char *text);
void load_record_add(load_record *record, dependencies *list, const char *path, uint64_t stamp);

/* Hashes the stamps of the textures or, without `of_textures`, of the documents and the shader's files. With
   `is_now` it reads the stamps from the files again, and otherwise uses those from the load. */
uint64_t load_record_stamp(const load_record *record, bool of_textures, bool is_now);

/* How a material was loaded, and from which files, so that it can be loaded again when they change. */
#pragma once

#include "asset/loader.h"
#include "material/definition.h"

/* It never changes once its material is loaded, but for `watch`. */
typedef struct recipe {
    object base;
    arena arena;
    hm_load_desc desc; /* with absolute paths */
    dependencies documents, pictures;
    shader *shader; /* a strong reference */
    /* Only the watcher's thread uses this. */
    struct {
        uint64_t seen, tried, pictures, complaint;
        uint32_t patience;
    } watch;
} recipe;

/* NULL when memory runs out. */
recipe *recipe_create(loader *loader, const char *path, const char *text);
void recipe_add(recipe *recipe, dependencies *list, const char *path, uint64_t stamp);

/* Of the documents and the shader's files, or else of the pictures: as they were loaded, or as they are now.
 */
uint64_t recipe_stamp(const recipe *recipe, bool of_pictures, bool is_now);

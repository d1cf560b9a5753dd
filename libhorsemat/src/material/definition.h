/* Defines a loaded material: the contents of its file, merged with those of its parents. All its instances
   share it. */
#pragma once

#include "material/settings.h"

typedef struct definition {
    object base;
    char *name;
    uint32_t name_line, name_column; /* the location of "name"; 0 if the name comes from the file's name */
    ARRAY(char *) ancestors;         /* absolute paths, the parent first */
    settings settings;
    keyword_set keywords; /* excluding the keywords that textures enable */
    states states;        /* only the states that the documents set */
    uint32_t revision;    /* increases whenever the contents are replaced */
    void *record;         /* a strong reference to its load_record, for hot reload */
    bool is_listed;       /* it is in the context's list for hot reload */
} definition;

/* Creates a definition with no shader yet. Returns NULL when memory runs out. */
definition *definition_create(const host *host);

/* Appends an ancestor's path. Returns false when memory runs out. */
bool definition_add_ancestor(definition *definition, const char *path);

/* Changes the shader, and keeps the values and keywords that the new one has too. */
void definition_set_shader(definition *definition, shader *shader);

/* Replaces the contents of `definition` with those of `fresh`, and releases `fresh`. */
void definition_replace(definition *definition, struct definition *fresh);

/* Defines a material as its files define it, with its parents folded in. Its instances share it. */
#pragma once

#include "material/settings.h"

typedef struct definition {
    object base;
    char *name;
    uint32_t name_line, name_column; /* 0 if it is named only by its file */
    ARRAY(char *) ancestors;         /* absolute paths, the parent first */
    settings settings;
    keyword_set keywords; /* without those that textures turn on */
    states states;        /* only those that the documents give */
    uint32_t revision;
    void *record;   /* a strong reference, for reloading */
    bool is_listed; /* among the context's */
} definition;

/* Creates a definition with no shader yet. Returns NULL when memory runs out. */
definition *definition_create(const host *host);

/* Appends an ancestor's path. Returns false when memory runs out. */
bool definition_add_ancestor(definition *definition, const char *path);

/* Changes the shader, and keeps the values and keywords that the new one has too. */
void definition_set_shader(definition *definition, shader *shader);

/* Gives `definition` the contents of `fresh`, which is released. */
void definition_replace(definition *definition, struct definition *fresh);

/* What a context remembers between loads: its parsed shaders, and the textures that have names. */
#pragma once

#include "material/definition.h"

typedef struct assets {
    const host *host;
    map shaders;                     /* strong references */
    map named_textures;              /* borrowed from their handles */
    ARRAY(definition *) definitions; /* weak references to those that have had a handle */
} assets;

void assets_init(assets *assets, const host *host);
void assets_free(assets *assets);

/* A new reference to a built-in shader or a file's, which is parsed again only if one of its files has
   changed. NULL if the report has gained errors. */
shader *assets_shader(assets *assets, const char *path, include_paths paths, report *report);

/* A later texture takes the name over. Forget a texture before its last reference goes. */
hm_status assets_name_texture(assets *assets, texture *texture);
void assets_forget_texture(assets *assets, const texture *texture);
texture *assets_named_texture(const assets *assets, const char *name);

/* Lends the named textures to assets that another thread uses. False when memory runs out; return them even
 * so. */
bool assets_retain_named_textures(assets *assets, const struct assets *from);
void assets_release_named_textures(assets *assets);

/* False when memory runs out. */
bool assets_list_definition(assets *assets, definition *definition);

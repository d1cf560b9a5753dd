/* Holds what a context remembers between loads: its parsed shaders, and the textures that have names. */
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

/* Returns a new reference to a built-in shader or a file's, which is parsed again only if one of its files
   has changed. Returns NULL if the report has gained errors. */
shader *assets_shader(assets *assets, const char *path, include_paths paths, report *report);

/* These maintain the table of named textures. A later texture takes over an earlier one's name. Forget a
   texture before its last reference is released. */
hm_status assets_name_texture(assets *assets, texture *texture);
void assets_forget_texture(assets *assets, const texture *texture);
texture *assets_named_texture(const assets *assets, const char *name);

/* Copies the named textures of `from`, with new references, for use on another thread. Returns false when
   memory runs out; call assets_release_named_textures even then. */
bool assets_retain_named_textures(assets *assets, const struct assets *from);
void assets_release_named_textures(assets *assets);

/* Gives `assets` a reference to each shader that `from` has parsed, in place of any from the same path. One
   that there is no memory for is left out, and is parsed again. */
void assets_share_shaders(assets *assets, const struct assets *from);

/* Adds a definition to those that hot reload watches. Returns false when memory runs out. */
bool assets_list_definition(assets *assets, definition *definition);

/* Holds what a context keeps between loads: its parsed shaders, its named textures, and the materials that
   hot reload watches. */
#pragma once

#include "material/definition.h"

typedef struct assets {
    const host *host;
    map shaders;                     /* strong references */
    map named_textures;              /* borrowed from their handles */
    ARRAY(definition *) definitions; /* weak references to every material that has had a handle */
} assets;

void assets_init(assets *assets, const host *host);
void assets_free(assets *assets);

/* Returns a new reference to a built-in shader or a shader file. A cached shader is reused unless one of its
   files has changed. Returns NULL after reporting an error. */
shader *assets_shader(assets *assets, const char *path, include_paths paths, report *report);

/* These maintain the table of named textures. A later texture replaces an earlier one of the same name. Call
   assets_forget_texture before a texture's last reference is released. */
hm_status assets_name_texture(assets *assets, texture *texture);
void assets_forget_texture(assets *assets, const texture *texture);
texture *assets_named_texture(const assets *assets, const char *name);

/* Copies the named textures of `from`, with new references, for use on another thread. Returns false when
   memory runs out; call assets_release_named_textures even then. */
bool assets_retain_named_textures(assets *assets, const struct assets *from);
void assets_release_named_textures(assets *assets);

/* Copies the cached shaders of `from` into `assets`, replacing any that have the same path. If memory runs
   out, a shader is skipped, and is parsed again when it is needed. */
void assets_share_shaders(assets *assets, const struct assets *from);

/* Adds a definition to the list that hot reload watches. Returns false when memory runs out. */
bool assets_list_definition(assets *assets, definition *definition);

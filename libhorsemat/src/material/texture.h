/* Says where one image comes from: a file or a file's bytes, which are decoded only when they are drawn, or
   pixels from memory. What it stands for never changes, so any thread may decode it. */
#pragma once

#include "core/object.h"
#include "image/mips.h"

typedef struct texture {
    object base;
    char *path;      /* absolute, or the host's; NULL for what is in memory */
    char *name;      /* what documents may call it; may be NULL */
    image image;     /* the pixels, as they were given */
    buffer file;     /* or the bytes of an image file */
    uint64_t hash;   /* of the pixels or the bytes */
    uint64_t native; /* the host's own texture, if it is not 0 */
    /* These remember the digest of the file as it was last read. The check is a hash of that digest and the
       file's stamp, so it also shows a pair that two threads have mixed. */
    _Atomic uint64_t known_digest, known_check;
    uint32_t handle_count;
    bool uses_placeholder; /* draw magenta if the file cannot be read, and do not fail */
} texture;

/* These create a texture, and return NULL when memory runs out. `name` may be NULL. */
texture *texture_from_file(const host *host, const char *path, const char *name);
texture *texture_from_bytes(const host *host, const void *data, size_t size, const char *name);
texture *texture_from_image(const host *host, const image *image, const char *name);
texture *texture_from_native(const host *host, uint64_t native, const char *name);

/* Returns whether the texture has to be decoded, which is slow. */
static inline bool texture_is_encoded(const texture *texture) {
    return !texture->image.pixels && !texture->native;
}

/* Returns whether two textures stand for one image, as those of two parameters that name one file do. */
bool texture_is_same(const texture *a, const texture *b);

/* Returns what a document calls the texture: its name or, if it has none, its path. */
const char *texture_label(const texture *texture);

/* Returns what an error message calls the texture: its path or, if it has none, its name. */
const char *texture_origin(const texture *texture);

/* Returns a hash that is equal for the same pixels, or for the same file while it is unchanged. */
uint64_t texture_stamp(const texture *texture);

/* Returns a hash of the pixels or the file's bytes, wherever they are, or 0 for a file that cannot be read.
   A file that has not changed since it was decoded is not read again. `cache_folder` may be NULL, here and
   below. */
uint64_t texture_digest(const texture *texture, const char *cache_folder);

/* Decodes the texture, and keeps a shrunk file in the disk cache. A failure's message names the file. */
hm_status texture_decode(const texture *texture, image_request request, const char *cache_folder, image *out);

/* Does the same, and makes the mips, which are cached too. `block_formats` is as for mips_decode. Call
   mips_free even if it fails. */
hm_status texture_decode_mips(const texture *texture, image_request request, uint32_t block_formats,
                              const char *cache_folder, mips *out);

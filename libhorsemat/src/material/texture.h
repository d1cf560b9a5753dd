/* Defines the source of one image: a file or a file's bytes, which are decoded only when they are drawn, or
   pixels in memory. The source never changes, so any thread may decode it. */
#pragma once

#include "core/object.h"
#include "image/mips.h"

typedef struct texture {
    object base;
    char *path;      /* absolute, or in the host's virtual file system; NULL if it is in memory */
    char *name;      /* the name that documents may use for it; may be NULL */
    image image;     /* the pixels, if it was created from pixels */
    buffer file;     /* the bytes, if it was created from an image file in memory */
    uint64_t hash;   /* of the pixels or the bytes */
    uint64_t native; /* the host's OpenGL texture, or 0 */
    /* These cache the file's digest from its last read. known_check is a hash of that digest and the file's
       stamp, so it also detects a pair that two threads wrote at the same time. */
    _Atomic uint64_t known_digest, known_check;
    uint32_t handle_count;
    bool uses_placeholder; /* if the file cannot be read, draw magenta and do not fail */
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

/* Returns whether two textures are the same image, such as two that were created for the same file. */
bool texture_is_same(const texture *a, const texture *b);

/* Returns the string that a document uses for the texture: its name, or its path if it has no name. */
const char *texture_label(const texture *texture);

/* Returns the string that an error message uses for the texture: its path, or its name if it has no path. */
const char *texture_origin(const texture *texture);

/* Returns a hash that is equal for the same pixels, or for the same file while it is unchanged. */
uint64_t texture_stamp(const texture *texture);

/* Returns a hash of the pixels or of the file's bytes, or 0 if the file cannot be read. A file that has not
   changed since it was decoded is not read again. `cache_folder` may be NULL, here and below. */
uint64_t texture_digest(const texture *texture, const char *cache_folder);

/* Decodes the texture, and stores the downscaled result in the disk cache. An error message names the
   file. */
hm_status texture_decode(const texture *texture, image_request request, const char *cache_folder, image *out);

/* Works like texture_decode, and also generates and caches the mips. `block_formats` is as for mips_decode.
   Call mips_free even if it fails. */
hm_status texture_decode_mips(const texture *texture, image_request request, uint32_t block_formats,
                              const char *cache_folder, mips *out);

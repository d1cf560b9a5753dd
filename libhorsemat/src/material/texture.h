/* Where one image comes from: a file, which is read only when it is drawn, or pixels from memory.
   It never changes once made, so any thread may decode it. */
#pragma once

#include "core/object.h"
#include "image/image.h"

typedef struct texture {
    object base;
    char *path;      /* absolute, or the host's; NULL for pixels */
    char *name;      /* what documents may call it; may be NULL */
    image image;     /* the pixels, as they were given */
    uint64_t hash;   /* of the pixels */
    uint64_t native; /* the host's own texture, if it is not 0 */
    uint32_t handle_count;
    bool stands_in; /* draw magenta if the file cannot be read, and do not fail */
} texture;

/* `name` may be NULL. These return NULL when memory runs out. */
texture *texture_from_file(const host *host, const char *path, const char *name);
texture *texture_from_image(const host *host, const image *image, const char *name);
texture *texture_from_native(const host *host, uint64_t native, const char *name);

/* Equal for the same pixels, or for the same file as it is now. */
uint64_t texture_stamp(const texture *texture);

/* Equal for the same pixels or the same bytes, wherever they are. 0 for a file that cannot be read. The disk
   cache may be NULL, here and below. */
uint64_t texture_digest(const texture *texture, const char *cache_folder);

/* A file that was shrunk is kept in the cache. A failure's message names the file. */
hm_status texture_decode(const texture *texture, image_request request, const char *cache_folder, image *out);

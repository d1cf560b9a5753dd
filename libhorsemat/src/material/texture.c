#include "material/texture.h"

#include "core/os.h"
#include "core/path.h"

#include <string.h>

static void finish(void *self) {
    texture *texture = self;
    host_free(texture->base.host, texture->path);
    host_free(texture->base.host, texture->name);
    image_free(texture->base.host, &texture->image);
}

static texture *create(const host *host, const char *name) {
    texture *texture = object_create(host, sizeof *texture, finish);
    if (!texture || !name || (texture->name = host_copy_string(host, name)))
        return texture;
    object_release(texture);
    return NULL;
}

texture *texture_from_file(const host *host, const char *path, const char *name) {
    arena arena = {.host = host};
    const char *absolute = path_tidy(&arena, path_absolute(&arena, path));
    texture *texture = arena.failed ? NULL : create(host, name);
    if (texture && !(texture->path = host_copy_string(host, absolute))) {
        object_release(texture);
        texture = NULL;
    }
    arena_free(&arena);
    return texture;
}

texture *texture_from_image(const host *host, const image *image, const char *name) {
    texture *texture = create(host, name);
    if (!texture)
        return NULL;
    texture->image = *image;
    texture->image.pixels = host_alloc_raw(host, image_size(image));
    if (!texture->image.pixels) {
        object_release(texture);
        return NULL;
    }
    memcpy(texture->image.pixels, image->pixels, image_size(image));
    texture->hash = image_hash(image);
    return texture;
}

uint64_t texture_stamp(const texture *texture) {
    return texture->path ? os_stat(texture->path).stamp : texture->hash;
}

hm_status texture_decode(const texture *texture, image_request request, image *out) {
    if (!texture->path)
        return image_convert(texture->base.host, &texture->image, request, out);
    hm_status status = image_load(texture->base.host, texture->path, request, out);
    return status == HM_OK ? HM_OK : FAIL(status, "%s: %s", texture->path, status_message());
}

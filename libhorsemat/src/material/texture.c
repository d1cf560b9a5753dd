#include "material/texture.h"

#include "core/disk_cache.h"
#include "core/files.h"
#include "core/map.h"
#include "core/path.h"

#include <string.h>

/* A smaller file is as quick to decode as to look up. */
enum { MIN_CACHED_FILE = 16 << 10, MAX_CACHED_SIDE = 2048 };

static void finalize(void *self) {
    texture *texture = self;
    host_free(texture->base.host, texture->path);
    host_free(texture->base.host, texture->name);
    image_free(texture->base.host, &texture->image);
    host_free(texture->base.host, texture->file.data);
}

static texture *create(const host *host, const char *name) {
    texture *texture = object_create(host, sizeof *texture, finalize);
    if (!texture || !name || (texture->name = host_copy_string(host, name)))
        return texture;
    object_release(texture);
    return NULL;
}

texture *texture_from_file(const host *host, const char *path, const char *name) {
    arena arena = {.host = host};
    const char *stable_path = files_stable_path(&arena, path);
    texture *texture = arena.failed ? NULL : create(host, name);
    if (texture && !(texture->path = host_copy_string(host, stable_path))) {
        object_release(texture);
        texture = NULL;
    }
    arena_free(&arena);
    return texture;
}

static uint64_t digest_file(const buffer *file) {
    return hash_bytes(1, buffer_text(file), file->size);
}

texture *texture_from_bytes(const host *host, const void *data, size_t size, const char *name) {
    texture *texture = create(host, name);
    if (!texture)
        return NULL;
    texture->file.host = host;
    buffer_add_bytes(&texture->file, data, size);
    if (texture->file.failed) {
        object_release(texture);
        return NULL;
    }
    texture->hash = digest_file(&texture->file);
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

texture *texture_from_native(const host *host, uint64_t native, const char *name) {
    texture *texture = create(host, name);
    if (texture) {
        texture->native = native;
        texture->hash = hash_number(1, native);
    }
    return texture;
}

const char *texture_label(const texture *texture) {
    return texture->name ? texture->name : texture->path ? texture->path : "(an image in memory)";
}

const char *texture_origin(const texture *texture) {
    return texture->path ? texture->path : texture_label(texture);
}

uint64_t texture_stamp(const texture *texture) {
    if (!texture->path)
        return texture->hash;
    os_file_info info = files_stat(texture->base.host, texture->path);
    return info.kind == OS_NOTHING ? hash_string(0, texture->path) : info.stamp;
}

uint64_t texture_digest(const texture *texture, const char *cache_folder) {
    if (!texture->path)
        return texture->hash;
    os_file_info before = files_stat(texture->base.host, texture->path);
    cache_folder = before.size < MIN_CACHED_FILE || before.may_be_stale ? NULL : cache_folder;
    uint64_t key = hash_string(before.stamp, texture->path), digest = 0;
    buffer contents = {.host = texture->base.host};
    if (disk_cache_get(cache_folder, key, &contents) && contents.size == sizeof digest) {
        memcpy(&digest, contents.data, sizeof digest);
    } else if (files_read(texture->path, IMAGE_MAX_FILE_SIZE, &contents) == HM_OK) {
        digest = digest_file(&contents);
        if (files_stat(texture->base.host, texture->path).stamp == before.stamp)
            disk_cache_put(texture->base.host, cache_folder, key, &digest, sizeof digest, NULL, 0);
    }
    buffer_free(&contents);
    return digest;
}

/* Reads a shrunk image from the disk cache. An entry is the pixels, followed by the `image` struct. */
static bool read_shrunk(const host *host, const char *cache_folder, uint64_t key, image *out) {
    buffer entry = {.host = host};
    if (!disk_cache_get(cache_folder, key, &entry))
        return false;
    memcpy(out, entry.data + entry.size - sizeof *out, sizeof *out);
    out->pixels = entry.data;
    return true;
}

static os_file_info describe_file(const texture *texture) {
    return texture->path ? files_stat(texture->base.host, texture->path)
                         : (os_file_info){.size = texture->file.size};
}

static hm_status decode_file(const texture *texture, image_request request, image *out) {
    const host *host = texture->base.host;
    return texture->path ? image_load(host, texture->path, request, out)
                         : image_decode(host, texture->file.data, texture->file.size, request, out);
}

static hm_status decode_through_cache(const texture *texture, image_request request, const char *cache_folder,
                                      image *out) {
    const host *host = texture->base.host;
    os_file_info before = describe_file(texture);
    if (!cache_folder || before.size < MIN_CACHED_FILE || request.limit > MAX_CACHED_SIDE)
        return decode_file(texture, request, out);
    const uint32_t use[] = {request.limit, request.srgb, request.cutout, request.normal,
                            request.widen, request.deep, request.exact};
    uint64_t key = hash_bytes(texture_digest(texture, cache_folder), use, sizeof use);
    if (read_shrunk(host, cache_folder, key, out))
        return HM_OK;
    TRY(decode_file(texture, request, out));
    const image shape = {NULL, out->width, out->height, out->channels, out->type};
    if (describe_file(texture).stamp == before.stamp)
        disk_cache_put(host, cache_folder, key, out->pixels, image_size(out), &shape, sizeof shape);
    return HM_OK;
}

hm_status texture_decode(const texture *texture, image_request request, const char *cache_folder,
                         image *out) {
    if (texture->native)
        return FAIL(HM_ERROR_UNSUPPORTED, "a texture of the host's cannot be one of a list");
    if (!texture_is_encoded(texture))
        return image_convert(texture->base.host, &texture->image, request, out);
    hm_status status = decode_through_cache(texture, request, cache_folder, out);
    return status == HM_OK ? HM_OK : FAIL(status, "%s: %s", texture_origin(texture), status_message());
}

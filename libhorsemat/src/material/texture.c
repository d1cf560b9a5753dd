#include "material/texture.h"

#include "core/disk_cache.h"
#include "core/files.h"
#include "core/map.h"
#include "core/path.h"

#include <string.h>

/* A file below MIN_CACHED_FILE bytes is as quick to decode as to look up in the disk cache. */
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

bool texture_is_same(const texture *a, const texture *b) {
    if (a->path && b->path)
        return a->uses_placeholder == b->uses_placeholder && strcmp(a->path, b->path) == 0;
    return !a->path && !b->path && a->hash == b->hash;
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

static bool should_cache_digest(os_file_info file) {
    return file.size >= MIN_CACHED_FILE && !file.may_be_stale;
}

static void cache_digest(const texture *texture, os_file_info file, uint64_t digest) {
    struct texture *writable = (struct texture *)texture;
    writable->known_digest = digest;
    writable->known_check = hash_number(file.stamp, digest);
}

/* Looks up a file's digest without reading the file: first in the texture, and then in the disk cache. */
static bool find_cached_digest(const texture *texture, os_file_info file, const char *cache_folder,
                               uint64_t *digest) {
    if (!should_cache_digest(file))
        return false;
    *digest = texture->known_digest;
    if (texture->known_check == hash_number(file.stamp, *digest))
        return true;
    buffer entry = {.host = texture->base.host};
    bool is_found = disk_cache_get(cache_folder, hash_string(file.stamp, texture->path), &entry) &&
                    entry.size == sizeof *digest;
    if (is_found) {
        memcpy(digest, entry.data, sizeof *digest);
        cache_digest(texture, file, *digest);
    }
    buffer_free(&entry);
    return is_found;
}

/* Reads the file, and computes the digest of its bytes. The digest is cached unless the file changed during
   the read. */
static hm_status read_file(const texture *texture, const char *cache_folder, buffer *contents,
                           uint64_t *digest) {
    const host *host = texture->base.host;
    os_file_info before;
    TRY(files_read_and_info(texture->path, IMAGE_MAX_FILE_SIZE, contents, &before));
    *digest = digest_file(contents);
    if (should_cache_digest(before) && files_stat(host, texture->path).stamp == before.stamp) {
        cache_digest(texture, before, *digest);
        disk_cache_put(host, cache_folder, hash_string(before.stamp, texture->path), digest, sizeof *digest,
                       NULL, 0);
    }
    return HM_OK;
}

uint64_t texture_digest(const texture *texture, const char *cache_folder) {
    if (!texture->path)
        return texture->hash;
    uint64_t digest;
    if (find_cached_digest(texture, files_stat(texture->base.host, texture->path), cache_folder, &digest))
        return digest;
    buffer contents = {.host = texture->base.host};
    hm_status status = read_file(texture, cache_folder, &contents, &digest);
    buffer_free(&contents);
    return status == HM_OK ? digest : 0;
}

/* The arguments of one call that decodes a texture. */
typedef struct decoding {
    const texture *texture;
    image_request request;
    bool has_mips;
    uint32_t block_formats;
    const char *cache_folder;
} decoding;

static uint64_t cache_key(const decoding *job, uint64_t digest) {
    const image_request request = job->request;
    const uint32_t use[] = {request.limit, request.srgb,  request.cutout, request.normal,    request.widen,
                            request.deep,  request.exact, job->has_mips,  job->block_formats};
    return hash_bytes(digest, use, sizeof use);
}

static bool uses_disk_cache(const decoding *job, size_t file_size) {
    return job->cache_folder && file_size >= MIN_CACHED_FILE && job->request.limit <= MAX_CACHED_SIDE;
}

/* Decodes a file's bytes, or takes the result from the disk cache. `digest` is the hash of these bytes, so
   the cache entry is right even if the file has changed since. */
static hm_status decode_bytes(const decoding *job, const buffer *file, uint64_t digest, mips *out) {
    const host *host = job->texture->base.host;
    const bool uses_cache = uses_disk_cache(job, file->size);
    if (uses_cache && mips_read_cached(host, job->cache_folder, cache_key(job, digest), out))
        return HM_OK;
    if (job->has_mips) {
        TRY(mips_decode(host, file->data, file->size, job->request, job->block_formats, out));
    } else {
        TRY(image_decode(host, file->data, file->size, job->request, out->levels));
        out->count = 1;
    }
    if (uses_cache && !out->blocks)
        mips_write_cached(host, job->cache_folder, cache_key(job, digest), out);
    return HM_OK;
}

static hm_status decode_file(const decoding *job, mips *out) {
    const texture *texture = job->texture;
    const host *host = texture->base.host;
    os_file_info info = files_stat(host, texture->path);
    uint64_t digest;
    if (uses_disk_cache(job, info.size) && find_cached_digest(texture, info, job->cache_folder, &digest) &&
        mips_read_cached(host, job->cache_folder, cache_key(job, digest), out))
        return HM_OK;
    buffer contents = {.host = host};
    hm_status status = read_file(texture, job->cache_folder, &contents, &digest);
    if (status == HM_OK)
        status = decode_bytes(job, &contents, digest, out);
    buffer_free(&contents);
    return status;
}

static hm_status decode(const decoding *job, mips *out) {
    const texture *texture = job->texture;
    if (texture->native)
        return FAIL(HM_ERROR_UNSUPPORTED, "a native texture cannot be a layer in a list of textures");
    if (!texture_is_encoded(texture)) {
        TRY(image_convert(texture->base.host, &texture->image, job->request, out->levels));
        out->count = 1;
        return job->has_mips ? mips_complete(texture->base.host, job->request, out) : HM_OK;
    }
    hm_status status =
        texture->path ? decode_file(job, out) : decode_bytes(job, &texture->file, texture->hash, out);
    return status == HM_OK ? HM_OK : FAIL(status, "%s: %s", texture_origin(texture), status_message());
}

hm_status texture_decode(const texture *texture, image_request request, const char *cache_folder,
                         image *out) {
    mips one = {0};
    TRY(decode(&(decoding){texture, request, false, 0, cache_folder}, &one));
    *out = one.levels[0];
    return HM_OK;
}

hm_status texture_decode_mips(const texture *texture, image_request request, uint32_t block_formats,
                              const char *cache_folder, mips *out) {
    return decode(&(decoding){texture, request, true, block_formats, cache_folder}, out);
}

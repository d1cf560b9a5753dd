#include "image/mips.h"

#include "core/disk_cache.h"
#include "image/codecs.h"

#include <string.h>

static hm_status halve(const host *host, const image *source, image_request request, image *out) {
    uint32_t width = MAX(source->width / 2, 1), height = MAX(source->height / 2, 1);
    if (source->type != HM_SAMPLE_U16 || source->channels != 4 || request.cutout || request.normal ||
        source->width % 2 || source->height % 2)
        return image_shrink(host, source, request, width, height, out);
    *out = (image){host_alloc_raw(host, image_size(source) / 4), width, height, 4, HM_SAMPLE_U16};
    if (!out->pixels)
        return FAIL_MEMORY();
    box_halve_deep(source, out);
    return HM_OK;
}

hm_status mips_complete(const host *host, image_request request, mips *mips) {
    request.deep = false; /* every level has the first one's depth */
    for (mips->count = 1;; mips->count++) {
        const image *last = &mips->levels[mips->count - 1];
        if (last->width == 1 && last->height == 1)
            return HM_OK;
        TRY(halve(host, last, request, &mips->levels[mips->count]));
    }
}

hm_status mips_decode(const host *host, const void *data, size_t size, image_request request,
                      uint32_t block_formats, mips *out) {
    sink sink = {.host = host, .request = request, .block_formats = block_formats, .kept = out};
    image decoded;
    TRY(sink_end(&sink, codecs_decode(data, size, &sink), &decoded));
    if (out->blocks)
        return HM_OK;
    out->levels[0] = decoded;
    return mips_complete(host, request, out);
}

void mips_free(const host *host, mips *mips) {
    for (size_t i = 0; i < (mips->has_one_allocation ? 1 : IMAGE_MAX_LEVELS); i++)
        image_free(host, &mips->levels[i]);
    for (size_t i = 0; i < IMAGE_MAX_LEVELS; i++)
        mips->levels[i].pixels = NULL;
    mips->count = 0;
    mips->has_one_allocation = false;
    mips->blocks = BLOCKS_NONE;
}

/* A cache entry holds the pixels of each level, followed by the `mips` struct. */
bool mips_read_cached(const host *host, const char *folder, uint64_t key, mips *out) {
    buffer entry = {.host = host};
    if (!disk_cache_get(folder, key, &entry))
        return false;
    memcpy(out, entry.data + entry.size - sizeof *out, sizeof *out);
    out->has_one_allocation = true;
    for (size_t i = 0, at = 0; i < out->count; at += image_size(&out->levels[i++]))
        out->levels[i].pixels = entry.data + at;
    return true;
}

void mips_write_cached(const host *host, const char *folder, uint64_t key, const mips *mips) {
    buffer pixels = {.host = host};
    struct mips shapes = *mips;
    for (uint32_t i = 0; i < mips->count; i++) {
        buffer_add_bytes(&pixels, mips->levels[i].pixels, image_size(&mips->levels[i]));
        shapes.levels[i].pixels = NULL;
    }
    if (!pixels.failed)
        disk_cache_put(host, folder, key, pixels.data, pixels.size, &shapes, sizeof shapes);
    buffer_free(&pixels);
}

#include "render/opacity_pixels.h"

#include "core/map.h"
#include "image/weighted_mips.h"

enum { MAX_CACHED_SIDE = 1024 };

/* Decodes a spec's maps, and combines them into one opacity plane. An unreadable map is skipped, since
   loading its own texture reports the error. */
static hm_status make_plane(const host *host, const opacity_spec *spec, image *plane) {
    image images[OPACITY_SOURCES] = {{0}};
    hm_status status = HM_OK;
    for (size_t i = 0; i < OPACITY_SOURCES && status == HM_OK; i++)
        if (spec->textures[i] &&
            texture_decode(spec->textures[i], (image_request){0}, NULL, &images[i]) == HM_ERROR_OUT_OF_MEMORY)
            status = HM_ERROR_OUT_OF_MEMORY;
    if (!opacity_has_alpha(&images[OPACITY_ALBEDO]))
        image_free(host, &images[OPACITY_ALBEDO]);
    if (status == HM_OK)
        status = opacity_combine(host, &spec->rule, images, plane);
    for (size_t i = 0; i < OPACITY_SOURCES; i++)
        image_free(host, &images[i]);
    return status;
}

static hm_status update_memo(const host *host, const opacity_spec *spec, opacity_memo *memo) {
    uint64_t stamp = opacity_spec_stamp(spec);
    if (memo->plane.pixels && memo->stamp == stamp)
        return HM_OK;
    image_free(host, &memo->plane);
    memo->stamp = stamp;
    return make_plane(host, spec, &memo->plane);
}

/* Builds the mip levels that Library/Coverage.glsl reads. Red is the fraction of texels that pass the cutoff.
   Green is 1 in a level where the material's own maps are at full size, and so can be tested against the
   cutoff directly. */
static hm_status make_coverage(const host *host, const image *plane, uint32_t limit, mips *out) {
    /* The shader takes 2 x 2 taps per pixel. */
    const image_request request = {.limit = 2 * limit, .widen = true};
    image passed;
    TRY(image_convert(host, plane, (image_request){0}, &passed));
    for (uint8_t *each = passed.pixels, *end = each + image_size(&passed); each < end; each++)
        *each = *each == UINT8_MAX ? UINT8_MAX : 0;
    hm_status status = image_convert(host, &passed, request, out->levels);
    image_free(host, &passed);
    TRY(status);
    TRY(mips_complete(host, request, out));
    for (uint32_t i = 0; i < out->count; i++) {
        uint8_t *texels = out->levels[i].pixels,
                green = i == 0 && MAX(plane->width, plane->height) <= limit ? UINT8_MAX : 0;
        for (size_t at = 1, size = image_size(&out->levels[i]); at < size; at += 4)
            texels[at] = green;
    }
    return HM_OK;
}

/* Converts the weights in the alpha of albedo's mip levels to the alpha that the shader needs. That alpha
   times the opacity map's mean equals the mean of their product. A mask needs no conversion, since it reads
   its coverage texture. */
static hm_status restore_alpha(const host *host, const opacity_spec *spec, bool has_alpha, uint32_t first,
                               mips *out) {
    if (!has_alpha)
        return weighted_mips_divide_alpha(host, NULL, first, out);
    if (spec->rule.is_mask || !spec->textures[OPACITY_MAP])
        return HM_OK;
    opacity_spec map_alone = *spec;
    map_alone.textures[OPACITY_ALBEDO] = NULL;
    image plane;
    TRY(make_plane(host, &map_alone, &plane));
    hm_status status = weighted_mips_divide_alpha(host, &plane, first, out);
    image_free(host, &plane);
    return status;
}

static hm_status make_weighted(const host *host, const texture_spec *spec, const image *plane, mips *out) {
    image source;
    TRY(texture_decode(spec->layers[0], (image_request){.srgb = spec->request.srgb, .widen = true}, NULL,
                       &source));
    bool has_alpha = opacity_has_alpha(&source),
         is_shrunk = MAX(source.width, source.height) > spec->request.limit;
    hm_status status =
        weighted_mips_make(host, &source, plane, spec->opacity.rule.is_mask, spec->request, out);
    image_free(host, &source);
    if (status == HM_OK && spec->layers[0] == spec->opacity.textures[OPACITY_ALBEDO])
        status = restore_alpha(host, &spec->opacity, has_alpha, is_shrunk ? 0 : 1, out);
    return status;
}

static bool is_uniform(const image *plane) {
    const uint8_t *weights = plane->pixels;
    for (size_t i = 1, count = image_size(plane); i < count; i++)
        if (weights[i] != weights[0])
            return false;
    return true;
}

static hm_status make_levels(const host *host, const texture_spec *spec, opacity_memo *memo, mips *out) {
    TRY(update_memo(host, &spec->opacity, memo));
    if (spec->is_coverage)
        return make_coverage(host, &memo->plane, spec->request.limit, out);
    if (!is_uniform(&memo->plane))
        return make_weighted(host, spec, &memo->plane, out);
    TRY(texture_decode(spec->layers[0], spec->request, NULL, out->levels));
    return mips_complete(host, spec->request, out);
}

static uint64_t cache_key(const texture_spec *spec, const char *folder) {
    const uint32_t use[] = {spec->request.limit,
                            spec->request.srgb,
                            spec->request.cutout,
                            spec->request.deep,
                            spec->request.exact,
                            spec->is_coverage,
                            spec->layers[0] == spec->opacity.textures[OPACITY_ALBEDO]};
    uint64_t key = hash_bytes(texture_digest(spec->layers[0], folder), use, sizeof use);
    for (size_t i = 0; i < OPACITY_SOURCES; i++)
        key = hash_number(key,
                          spec->opacity.textures[i] ? texture_digest(spec->opacity.textures[i], folder) : 0);
    return hash_bytes(key, &spec->opacity.rule, sizeof spec->opacity.rule);
}

hm_status opacity_pixels_decode(const texture_spec *spec, const char *cache_folder, opacity_memo *memo,
                                mips *out) {
    const host *host = spec->layers[0]->base.host;
    if (!cache_folder || spec->request.limit > MAX_CACHED_SIDE || !texture_is_encoded(spec->layers[0]))
        return make_levels(host, spec, memo, out);
    uint64_t key = cache_key(spec, cache_folder);
    if (mips_read_cached(host, cache_folder, key, out))
        return HM_OK;
    TRY(make_levels(host, spec, memo, out));
    if (cache_key(spec, cache_folder) == key) /* no file changed during decoding */
        mips_write_cached(host, cache_folder, key, out);
    return HM_OK;
}

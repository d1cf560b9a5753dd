#include "render/texture_pixels.h"

#include "core/srgb.h"
#include "image/panorama.h"
#include "image/texels.h"
#include "render/opacity_pixels.h"

enum { MAX_FACE = 1024, MEASURED_LEVELS = 4 /* counted from the smallest */ };

static image_request request_of(const texture_spec *spec) {
    image_request request = spec->request;
    request.widen = texture_pixels_count(spec) > 1;
    return request;
}

static hm_status decode_layers(const texture_spec *spec, const char *folder, mips *layers) {
    const image *first = &layers[0].levels[0];
    for (uint32_t i = 0; i < spec->layer_count; i++) {
        const texture *source = spec->layers[i];
        image *image = &layers[i].levels[0];
        TRY(texture_decode_mips(source, request_of(spec), spec->block_formats, folder, &layers[i]));
        if (image->width != first->width || image->height != first->height || image->type != first->type ||
            (spec->kind == GPU_TEXTURE_CUBE && image->width != image->height))
            return FAIL(HM_ERROR_INVALID_DATA,
                        "%s: the images of a list must all have the same size and bit depth%s",
                        texture_origin(source),
                        spec->kind == GPU_TEXTURE_CUBE ? ", and cube faces must be square" : "");
        if ((uint64_t)first->width * first->height * spec->layer_count > IMAGE_MAX_PIXELS)
            return FAIL(HM_ERROR_LIMIT, "a list of %u images of %u x %u exceeds the limit of %d pixels",
                        spec->layer_count, first->width, first->height, IMAGE_MAX_PIXELS);
    }
    return HM_OK;
}

/* Decodes the layers. They stay compressed only if all of them have the same compressed format. */
static hm_status decode_or_keep_layers(const texture_spec *spec, const char *folder, mips *layers) {
    TRY(decode_layers(spec, folder, layers));
    bool is_mixed = false;
    for (uint32_t i = 1; i < spec->layer_count; i++)
        is_mixed |= layers[i].blocks != layers[0].blocks;
    for (uint32_t i = 0; is_mixed && i < spec->layer_count; i++) {
        if (!layers[i].blocks)
            continue;
        mips_free(spec->layers[i]->base.host, &layers[i]);
        TRY(texture_decode_mips(spec->layers[i], request_of(spec), 0, folder, &layers[i]));
    }
    return HM_OK;
}

/* Makes the faces of a cube from one equirectangular image. */
static hm_status decode_panorama(const texture_spec *spec, const char *folder, mips *faces) {
    const host *host = spec->layers[0]->base.host;
    image panorama;
    TRY(texture_decode(spec->layers[0], (image_request){4 * MAX_FACE, spec->request.srgb, .widen = true},
                       folder, &panorama));
    uint32_t side = 16;
    while (side < MAX_FACE && side < panorama.width / 3)
        side *= 2;
    hm_status status = panorama_make_linear(host, spec->request.srgb, &panorama);
    for (uint32_t face = 0; face < CUBE_FACES && status == HM_OK; face++) {
        status = panorama_cube_face(host, &panorama, face, side, &faces[face].levels[0]);
        status = status == HM_OK ? mips_complete(host, request_of(spec), &faces[face]) : status;
    }
    image_free(host, &panorama);
    return status;
}

hm_status texture_pixels_decode(const texture_spec *spec, const char *cache_folder, opacity_memo *memo,
                                mips *layers) {
    if (opacity_spec_first(&spec->opacity) < OPACITY_SOURCES)
        return opacity_pixels_decode(spec, cache_folder, memo, layers);
    bool is_panorama = texture_pixels_count(spec) != spec->layer_count;
    return is_panorama ? decode_panorama(spec, cache_folder, layers)
                       : decode_or_keep_layers(spec, cache_folder, layers);
}

hm_status texture_pixels_fill_magenta(const texture_spec *spec, mips *layers) {
    const host *host = spec->layers[0]->base.host;
    const image magenta = {(uint8_t[]){255, 0, 255, 255}, 1, 1, 4, HM_SAMPLE_U8};
    for (uint32_t i = 0; i < texture_pixels_count(spec); i++) {
        mips_free(host, &layers[i]);
        TRY(image_convert(host, &magenta, request_of(spec), &layers[i].levels[0]));
        layers[i].count = 1;
    }
    return HM_OK;
}

static void measure_level(const image *level, bool srgb, channel_stats stats[4]) {
    const size_t count = (size_t)level->width * level->height;
    for (size_t c = 0; c < 4; c++) {
        stats[c] = count ? (channel_stats){1, 0, 0} : (channel_stats){0, 0.5f, 1};
        for (size_t i = 0; i < count; i++) {
            float value = level->channels == 4 ? image_get(level, 4 * i + c)
                          : c < 3              ? image_get(level, i)
                                               : 1;
            if (srgb && c < 3 && level->type == HM_SAMPLE_U8)
                value = srgb_to_linear(value);
            stats[c].minimum = MIN(stats[c].minimum, value);
            stats[c].mean += value / (float)count;
            stats[c].maximum = MAX(stats[c].maximum, value);
        }
    }
}

hm_status texture_pixels_measure(const host *host, const mips *mips, bool srgb, channel_stats stats[4]) {
    uint32_t level = mips->count - MIN(mips->count, MEASURED_LEVELS);
    if (!mips->blocks) {
        measure_level(&mips->levels[level], srgb, stats);
        return HM_OK;
    }
    image decoded;
    TRY(texels_decode_kept(host, mips, level, &decoded));
    measure_level(&decoded, srgb, stats);
    image_free(host, &decoded);
    return HM_OK;
}

static gpu_format format_of(const mips *mips, bool srgb) {
    const image *image = &mips->levels[0];
    if (image->type == HM_SAMPLE_F32)
        return GPU_RGBA32F;
    if (image->type == HM_SAMPLE_U16)
        return image->channels == 1 ? GPU_R16 : GPU_RGBA16;
    if (srgb)
        return GPU_SRGBA8;
    return image->channels == 1 && !mips->blocks ? GPU_R8 : GPU_RGBA8;
}

gpu_texture_desc texture_pixels_describe(const mips *first, bool srgb, gpu_texture_kind kind,
                                         uint32_t count) {
    const image *top = &first->levels[0];
    return (gpu_texture_desc){kind,
                              format_of(first, srgb),
                              top->width,
                              top->height,
                              .layers = count,
                              .levels = first->count,
                              .blocks = first->blocks};
}

void texture_pixels_write(gpu *gpu, gpu_texture *texture, uint32_t layer, const mips *mips) {
    for (uint32_t level = 0; level < mips->count; level++) {
        gpu->api->texture_write(gpu, texture, layer, level, mips->levels[level].pixels);
        gpu->counts.bytes_uploaded += mips_level_size(mips, level);
    }
}

#include "render/texture_pixels.h"

#include "image/panorama.h"

enum { LARGEST_FACE = 1024 };

static image_request request_of(const texture_need *need) {
    image_request request = need->request;
    request.widen = texture_pixels_count(need) > 1;
    return request;
}

static hm_status decode_layers(const texture_need *need, const char *folder, mips *layers) {
    const image *first = &layers[0].levels[0];
    for (uint32_t i = 0; i < need->layer_count; i++) {
        const texture *source = need->layers[i];
        image *image = &layers[i].levels[0];
        TRY(texture_decode(source, request_of(need), folder, image));
        if (image->width != first->width || image->height != first->height || image->type != first->type ||
            (need->kind == GPU_TEXTURE_CUBE && image->width != image->height))
            return FAIL(HM_ERROR_INVALID_DATA, "%s: the images of a list must have one size and depth%s",
                        texture_origin(source),
                        need->kind == GPU_TEXTURE_CUBE ? ", and a cube's must be square" : "");
        if ((uint64_t)first->width * first->height * need->layer_count > IMAGE_MAX_PIXELS)
            return FAIL(HM_ERROR_LIMIT, "a list of %u images of %u x %u is past the limit of %d pixels",
                        need->layer_count, first->width, first->height, IMAGE_MAX_PIXELS);
        TRY(mips_complete(source->base.host, request_of(need), &layers[i]));
    }
    return HM_OK;
}

/* For a cube that is given one equirectangular image. */
static hm_status decode_panorama(const texture_need *need, const char *folder, mips *faces) {
    const host *host = need->layers[0]->base.host;
    image panorama;
    TRY(texture_decode(need->layers[0], (image_request){4 * LARGEST_FACE, need->request.srgb, .widen = true},
                       folder, &panorama));
    uint32_t side = 16;
    while (side < LARGEST_FACE && side < panorama.width / 3)
        side *= 2;
    hm_status status = panorama_make_linear(host, need->request.srgb, &panorama);
    for (uint32_t face = 0; face < CUBE_FACES && status == HM_OK; face++) {
        status = panorama_cube_face(host, &panorama, face, side, &faces[face].levels[0]);
        status = status == HM_OK ? mips_complete(host, request_of(need), &faces[face]) : status;
    }
    image_free(host, &panorama);
    return status;
}

hm_status texture_pixels_decode(const texture_need *need, const char *cache_folder, mips *layers) {
    bool is_panorama = texture_pixels_count(need) != need->layer_count;
    return (is_panorama ? decode_panorama : decode_layers)(need, cache_folder, layers);
}

hm_status texture_pixels_fill_magenta(const texture_need *need, mips *layers) {
    const host *host = need->layers[0]->base.host;
    const image magenta = {(uint8_t[]){255, 0, 255, 255}, 1, 1, 4, HM_SAMPLE_U8};
    for (uint32_t i = 0; i < texture_pixels_count(need); i++) {
        mips_free(host, &layers[i]);
        TRY(image_convert(host, &magenta, request_of(need), &layers[i].levels[0]));
        layers[i].count = 1;
    }
    return HM_OK;
}

static gpu_format format_of(const image *image, bool srgb) {
    if (image->type == HM_SAMPLE_F32)
        return GPU_RGBA32F;
    if (image->type == HM_SAMPLE_U16)
        return image->channels == 1 ? GPU_R16 : GPU_RGBA16;
    if (srgb)
        return GPU_SRGBA8;
    return image->channels == 1 ? GPU_R8 : GPU_RGBA8;
}

gpu_texture_desc texture_pixels_describe(const mips *first, bool srgb, gpu_texture_kind kind,
                                         uint32_t count) {
    const image *top = &first->levels[0];
    return (gpu_texture_desc){kind, format_of(top, srgb), top->width, top->height, count, first->count, 0};
}

void texture_pixels_write(gpu *gpu, gpu_texture *texture, uint32_t layer, const mips *mips) {
    for (uint32_t level = 0; level < mips->count; level++) {
        gpu->api->texture_write(gpu, texture, layer, level, mips->levels[level].pixels);
        gpu->counts.bytes_uploaded += image_size(&mips->levels[level]);
    }
}

#include "render/environment.h"

#include "core/disk_cache.h"
#include "core/files.h"
#include "core/map.h"
#include "image/panorama.h"
#include "render/octahedral.h"
#include "render/prefilter.h"

enum {
    ROUGHEST_TILE = 8,
    IRRADIANCE_TILE = 9,
    ATLAS_WIDTH = 899,
    ATLAS_HEIGHT = 513,
    PITCH = 4 * ATLAS_WIDTH
};

/* These must match Library/Reflections.glsl. */
enum { BRIGHT_COUNT = 256, BRIGHT_COLUMN = 513, BRIGHT_ROW = 400 };

/* A larger panorama would add no detail to the sharpest tile. */
enum { PANORAMA_WIDTH = 1024, PANORAMA_HEIGHT = 512 };

static const image_request PANORAMA_REQUEST = {.limit = PANORAMA_WIDTH, .srgb = true};

static uint32_t tile_side(uint32_t tile) {
    return (512U >> MIN(tile, 3)) + 1;
}

/* Returns a tile's first texel. The three large tiles lie along the top, and the small ones under the second,
   in rows of four. */
static float *tile_start(const image *atlas, uint32_t tile) {
    size_t x = tile < 3 ? 1024 - (1024U >> tile) + tile : 513 + 65 * ((tile - 3) % 4);
    size_t y = tile < 3 ? 0 : 257 + 65 * ((tile - 3) / 4);
    return (float *)atlas->pixels + y * PITCH + 4 * x;
}

static void finalize(void *self) {
    environment *environment = self;
    image_free(environment->base.host, &environment->atlas);
    object_release(environment->source);
}

static hm_status create(const host *host, uint32_t width, uint32_t height, environment **out) {
    environment *environment = object_create(host, sizeof *environment, finalize);
    if (!environment)
        return FAIL_MEMORY();
    environment->atlas = (image){NULL, width, height, 4, HM_SAMPLE_F32};
    if (!(environment->atlas.pixels = host_alloc(host, image_size(&environment->atlas)))) {
        object_release(environment);
        return FAIL_MEMORY();
    }
    *out = environment;
    return HM_OK;
}

/* Every tile would be this colour, so the atlas is a single texel. */
hm_status environment_from_color(const host *host, const float color[3], environment **out) {
    TRY(create(host, 1, 1, out));
    glm_vec3_copy((float *)color, (*out)->atlas.pixels);
    return HM_OK;
}

static void fill_mirror_tile(const image *panorama, float *tile) {
    for (uint32_t y = 0; y < tile_side(0); y++) {
        for (uint32_t x = 0; x < tile_side(0); x++) {
            vec3 direction;
            octahedral_texel_direction(x, y, tile_side(0), direction);
            panorama_sample_direction(panorama, direction, tile + (size_t)y * PITCH + 4 * (size_t)x);
        }
    }
}

/* Returns the light in one texel of the mirror tile. Texels are numbered in Z order so that neighbours stay
   together. */
static double texel_power(const float *tile, uint32_t order, vec3 direction) {
    uint32_t x = 0, y = 0;
    for (uint32_t bit = 0; bit < 9; bit++) {
        x |= (order >> bit & 1U << bit);
        y |= (order >> (bit + 1) & 1U << bit);
    }
    octahedral_texel_direction(x, y, tile_side(0), direction);
    double spread = fabsf(direction[0]) + fabsf(direction[1]) + fabsf(direction[2]);
    const float *texel = tile + (size_t)y * PITCH + 4 * (size_t)x;
    return ((double)texel[0] + texel[1] + texel[2]) * spread * spread * spread * 4 / (512 * 512);
}

/* Lists directions that each stand for an equal share of the light. Each has the total light as its w. */
static void list_importance_samples(const image *atlas) {
    vec4 *list = (vec4 *)((float *)atlas->pixels + (size_t)BRIGHT_ROW * PITCH) + BRIGHT_COLUMN;
    vec3 direction;
    double total = 0, passed = 0;
    for (uint32_t order = 0; order < 512 * 512; order++)
        total += texel_power(atlas->pixels, order, direction);
    for (uint32_t order = 0, count = 0; order < 512 * 512; order++) {
        passed += texel_power(atlas->pixels, order, direction);
        for (; count < BRIGHT_COUNT && (count + 0.5) / BRIGHT_COUNT * total <= passed; count++)
            glm_vec4(direction, (float)total, list[count]);
    }
}

static hm_status from_panorama(const host *host, const image *panorama, environment **out) {
    prefilter *prefilter = prefilter_create(host, panorama);
    hm_status status = prefilter ? create(host, ATLAS_WIDTH, ATLAS_HEIGHT, out) : FAIL_MEMORY();
    if (status == HM_OK) {
        const image *atlas = &(*out)->atlas;
        fill_mirror_tile(panorama, tile_start(atlas, 0));
        list_importance_samples(atlas);
        for (uint32_t tile = 1; tile <= IRRADIANCE_TILE; tile++) {
            float alpha = tile == IRRADIANCE_TILE ? PREFILTER_COSINE : glm_pow2((float)tile / ROUGHEST_TILE);
            prefilter_fill(prefilter, alpha, tile_side(tile), tile_start(atlas, tile), PITCH);
        }
    }
    prefilter_destroy(host, prefilter);
    return status;
}

/* Prefilters a decoded panorama, and frees `decoded`. */
static hm_status from_decoded(const host *host, image *decoded, environment **out) {
    image shrunk = {0};
    hm_status status = panorama_make_linear(host, true, decoded);
    if (status == HM_OK && decoded->height > PANORAMA_HEIGHT)
        status = image_shrink(host, decoded, PANORAMA_REQUEST, decoded->width, PANORAMA_HEIGHT, &shrunk);
    if (status == HM_OK)
        status = from_panorama(host, shrunk.pixels ? &shrunk : decoded, out);
    image_free(host, &shrunk);
    image_free(host, decoded);
    return status;
}

static hm_status from_cached(buffer *cached, environment **out) {
    hm_status status = create(cached->host, 1, 1, out);
    if (status != HM_OK) {
        buffer_free(cached);
        return status;
    }
    image_free(cached->host, &(*out)->atlas);
    (*out)->atlas = (image){cached->data, ATLAS_WIDTH, ATLAS_HEIGHT, 4, HM_SAMPLE_F32};
    return HM_OK;
}

hm_status environment_from_generator(const host *host, environment_generator *generate, const void *user,
                                     uint64_t key, const char *cache, environment **out) {
    key = hash_string(key, "environment");
    buffer cached = {.host = host};
    if (disk_cache_get(cache, key, &cached) && cached.size == sizeof(float) * PITCH * ATLAS_HEIGHT)
        return from_cached(&cached, out);
    buffer_free(&cached);
    image decoded;
    TRY(generate(host, user, &decoded));
    TRY(from_decoded(host, &decoded, out));
    disk_cache_put(host, cache, key, (*out)->atlas.pixels, image_size(&(*out)->atlas), NULL, 0);
    return HM_OK;
}

static hm_status generate_from_image(const host *host, const void *source, image *panorama) {
    return image_convert(host, source, PANORAMA_REQUEST, panorama);
}

hm_status environment_from_image(const host *host, const image *panorama, const char *cache,
                                 environment **out) {
    return environment_from_generator(host, generate_from_image, panorama, image_hash(panorama), cache, out);
}

static hm_status generate_from_file(const host *host, const void *contents, image *panorama) {
    const buffer *file = contents;
    return image_decode(host, file->data, file->size, PANORAMA_REQUEST, panorama);
}

hm_status environment_from_file(const host *host, const char *path, const char *cache, environment **out) {
    buffer file = {.host = host};
    hm_status status = files_read(path, IMAGE_MAX_FILE_SIZE, &file);
    if (status == HM_OK)
        status = environment_from_generator(host, generate_from_file, &file,
                                            hash_bytes(0, file.data, file.size), cache, out);
    buffer_free(&file);
    return status == HM_OK ? HM_OK : FAIL(status, "%s: %s", path, status_message());
}

#include "render/environment.h"

#include "core/disk_cache.h"
#include "core/files.h"
#include "core/map.h"
#include "core/os.h"
#include "image/panorama.h"
#include "render/key_lights.h"
#include "render/octahedral.h"
#include "render/prefilter.h"

#include <string.h>

enum {
    ROUGHEST_TILE = 8,
    IRRADIANCE_TILE = 9,
    ATLAS_WIDTH = 899,
    ATLAS_HEIGHT = 513,
    PITCH = 4 * ATLAS_WIDTH
};

/* The number and position of the importance-sampled directions. They must match Library/Sampling.glsl. */
enum { BRIGHT_COUNT = 256, BRIGHT_COLUMN = 513, BRIGHT_ROW = 400 };

/* The power of the mirror tile is first summed over squares of texels, so that importance sampling has to
   search only a few of them. */
enum {
    SQUARE_SIDE = 16,
    SQUARE_TEXELS = SQUARE_SIDE * SQUARE_SIDE,
    SQUARE_COUNT = 512 * 512 / SQUARE_TEXELS
};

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

/* Creates an environment whose atlas is not yet filled. */
static hm_status create(const host *host, uint32_t width, uint32_t height, environment **out) {
    environment *environment = object_create(host, sizeof *environment, finalize);
    if (!environment)
        return FAIL_MEMORY();
    environment->atlas = (image){NULL, width, height, 4, HM_SAMPLE_F32};
    if (!(environment->atlas.pixels = host_alloc_raw(host, image_size(&environment->atlas)))) {
        object_release(environment);
        return FAIL_MEMORY();
    }
    *out = environment;
    return HM_OK;
}

/* Every tile would have this colour, so the atlas is a single texel. */
hm_status environment_from_color(const host *host, const float color[3], environment **out) {
    TRY(create(host, 1, 1, out));
    glm_vec4((float *)color, 0, (*out)->atlas.pixels);
    return HM_OK;
}

static float *texel_at(float *tile, uint32_t x, uint32_t y) {
    return tile + (size_t)y * PITCH + 4 * (size_t)x;
}

/* The tile's quadrants mirror each other, so the angles are computed for one and reused for all four. */
static void fill_mirror_tile(const image *panorama, float *tile) {
    enum { LAST = 512, MIDDLE = LAST / 2 };
    for (uint32_t y = MIDDLE; y <= LAST; y++) {
        vec2 points[MIDDLE + 1];
        for (uint32_t x = MIDDLE; x <= LAST; x++) {
            vec3 direction;
            octahedral_texel_direction(x, y, LAST + 1, direction);
            panorama_point(direction, points[x - MIDDLE]);
        }
        for (uint32_t x = MIDDLE; x <= LAST; x++) {
            float u = points[x - MIDDLE][0], v = points[x - MIDDLE][1];
            panorama_sample(panorama, u - 0.5f, v, texel_at(tile, LAST - x, LAST - y));
            panorama_sample(panorama, 1 - u, v, texel_at(tile, x, LAST - y));
            panorama_sample(panorama, 1.5f - u, v, texel_at(tile, LAST - x, y));
            panorama_sample(panorama, u, v, texel_at(tile, x, y));
        }
    }
}

/* Converts a Morton (Z-order) index to a texel's coordinates. */
static void morton_decode(uint32_t order, uint32_t *x, uint32_t *y) {
    *x = *y = 0;
    for (uint32_t bit = 0; bit < 9; bit++) {
        *x |= (order >> bit & 1U << bit);
        *y |= (order >> (bit + 1) & 1U << bit);
    }
}

/* Returns the power of one texel of the mirror tile: its brightness times its solid angle. */
static inline float texel_power(float *tile, uint32_t x, uint32_t y) {
    const float step = 2.0f / 512;
    float across = fabsf((float)(int)x * step - 1), down = fabsf((float)(int)y * step - 1);
    float up = 1 - across - down, fold = MIN(up, 0);
    /* The squared distance from the centre to the octahedron's surface. */
    float squared = glm_pow2(across + fold) + glm_pow2(up) + glm_pow2(down + fold);
    return glm_vec3_hadd(texel_at(tile, x, y)) * (step * step / (squared * sqrtf(squared)));
}

/* Returns the power of the square of texels whose Morton indices start at `first`. */
static double square_power(float *tile, uint32_t first) {
    uint32_t left, top;
    morton_decode(first, &left, &top);
    float columns[SQUARE_SIDE] = {0};
    for (uint32_t y = 0; y < SQUARE_SIDE; y++)
        for (uint32_t x = 0; x < SQUARE_SIDE; x++)
            columns[x] += texel_power(tile, left + x, top + y);
    double sum = 0;
    for (uint32_t x = 0; x < SQUARE_SIDE; x++)
        sum += columns[x];
    return sum;
}

/* Finds the direction of the texel at which a square's cumulative power, in Morton order, reaches `light`. */
static void find_in_square(float *tile, uint32_t first, double light, vec3 direction) {
    uint32_t found_x, found_y, x, y;
    morton_decode(first, &found_x, &found_y);
    for (uint32_t order = first; order < first + SQUARE_TEXELS && light > 0; order++) {
        morton_decode(order, &x, &y);
        float power = texel_power(tile, x, y);
        light -= power;
        /* Rounding may leave a remainder, which must not select a black texel. */
        if (power > 0) {
            found_x = x;
            found_y = y;
        }
    }
    octahedral_texel_direction(found_x, found_y, tile_side(0), direction);
}

/* Lists directions that each represent an equal share of the environment's power. The w of each is the total
   power. */
static void list_importance_samples(float *atlas) {
    double cumulative[SQUARE_COUNT + 1] = {0};
    for (uint32_t square = 0; square < SQUARE_COUNT; square++)
        cumulative[square + 1] = cumulative[square] + square_power(atlas, square * SQUARE_TEXELS);
    const double total = cumulative[SQUARE_COUNT];
    for (uint32_t i = 0, square = 0; i < BRIGHT_COUNT; i++) {
        double light = (i + 0.5) / BRIGHT_COUNT * total;
        while (cumulative[square + 1] < light)
            square++;
        float *sample = texel_at(atlas, BRIGHT_COLUMN + i, BRIGHT_ROW);
        find_in_square(atlas, square * SQUARE_TEXELS, light - cumulative[square], sample);
        sample[3] = (float)total;
    }
}

/* Holds what the two threads that fill an atlas share. */
typedef struct atlas_work {
    const host *host;
    const image *panorama, *atlas;
    prefilter *prefilter;
    prefilter_tile tiles[IRRADIANCE_TILE]; /* every tile except the mirror tile */
} atlas_work;

static void start_prefilter(void *user) {
    atlas_work *work = user;
    work->prefilter = prefilter_create(work->host, work->panorama);
}

static void start_atlas(void *user) {
    const atlas_work *work = user;
    memset(work->atlas->pixels, 0, image_size(work->atlas));
    fill_mirror_tile(work->panorama, tile_start(work->atlas, 0));
    list_importance_samples(work->atlas->pixels);
}

static void fill_rough_tiles(void *user) {
    atlas_work *work = user;
    for (size_t i = 0; i < COUNT_OF(work->tiles); i++)
        prefilter_fill(work->prefilter, &work->tiles[i]);
}

static hm_status from_panorama(const host *host, const image *panorama, environment **out) {
    environment *made;
    TRY(create(host, ATLAS_WIDTH, ATLAS_HEIGHT, &made));
    atlas_work work = {.host = host, .panorama = panorama, .atlas = &made->atlas};
    for (uint32_t tile = 1; tile <= IRRADIANCE_TILE; tile++) {
        float alpha = tile == IRRADIANCE_TILE ? PREFILTER_COSINE : glm_pow2((float)tile / ROUGHEST_TILE);
        work.tiles[tile - 1] =
            (prefilter_tile){alpha, tile_side(tile), tile_start(work.atlas, tile), PITCH, 0};
    }
    os_run_together(start_prefilter, start_atlas, &work);
    if (!work.prefilter) {
        object_release(made);
        return FAIL_MEMORY();
    }
    key_lights_find(work.prefilter, environment_key_lights(work.atlas));
    os_run_together(fill_rough_tiles, fill_rough_tiles, &work);
    prefilter_destroy(host, work.prefilter);
    *out = made;
    return HM_OK;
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

#include "image/opacity.h"

#include "core/srgb.h"

/* Reads one channel of an image row by row, and upscales it if necessary. */
typedef struct reader {
    const image *image;
    channel_options options;
    float table[256]; /* for 8-bit samples */
} reader;

static float apply_options(const reader *reader, float value) {
    if (reader->options.srgb && reader->options.channel < 3 && reader->image->type != HM_SAMPLE_F32)
        value = srgb_to_linear(value);
    return reader->options.invert ? 1 - value : value;
}

static void reader_init(reader *reader, const image *image, channel_options options) {
    *reader = (struct reader){.image = image, .options = options};
    for (size_t i = 0; i < COUNT_OF(reader->table); i++)
        reader->table[i] = apply_options(reader, (float)i / UINT8_MAX);
}

static inline float read_texel(const reader *reader, size_t texel) {
    const image *image = reader->image;
    if (image->channels == 1 && reader->options.channel == 3)
        return reader->table[UINT8_MAX];
    size_t index = image->channels == 1 ? texel : 4 * texel + reader->options.channel;
    if (image->type == HM_SAMPLE_U8)
        return reader->table[((const uint8_t *)image->pixels)[index]];
    return apply_options(reader, image_get(image, index));
}

/* The two texels on either side of a point along one axis, and the weight of the second. */
typedef struct neighbours {
    size_t first, second;
    float share;
} neighbours;

static neighbours find_neighbours(const reader *reader, size_t axis, uint32_t at, uint32_t length) {
    uint32_t side = axis ? reader->image->height : reader->image->width;
    float position = ((float)at + 0.5f) * (float)side / (float)length + 0.5f;
    uint32_t second = (uint32_t)position;
    float share = position - (float)second;
    bool repeats = reader->options.repeats[axis];
    neighbours found = {second - 1, second, reader->options.is_nearest ? roundf(share) : share};
    if (second == 0)
        found.first = repeats ? side - 1 : 0;
    if (second == side)
        found.second = repeats ? 0 : side - 1;
    return found;
}

static inline float read_between(const reader *reader, size_t row, neighbours across) {
    size_t start = row * reader->image->width;
    float first = read_texel(reader, start + across.first);
    return first + across.share * (read_texel(reader, start + across.second) - first);
}

/* Multiplies `row` by row `y` of the image, upscaled to the plane's size. */
static void multiply_row(const reader *reader, const image *plane, uint32_t y, float *restrict row) {
    if (reader->image->width == plane->width && reader->image->height == plane->height) {
        for (size_t x = 0, width = plane->width; x < width; x++)
            row[x] *= read_texel(reader, y * width + x);
        return;
    }
    neighbours down = find_neighbours(reader, 1, y, plane->height);
    for (uint32_t x = 0; x < plane->width; x++) {
        neighbours across = find_neighbours(reader, 0, x, plane->width);
        float upper = read_between(reader, down.first, across);
        row[x] *= upper + down.share * (read_between(reader, down.second, across) - upper);
    }
}

static void store_row(bool is_mask, const float *restrict opacities, const float *restrict cutoffs,
                      size_t width, uint8_t *restrict row) {
    if (is_mask) {
        for (size_t x = 0; x < width; x++)
            row[x] = opacities[x] >= cutoffs[x] ? UINT8_MAX : opacities[x] > 0 ? OPACITY_FAINT : 0;
        return;
    }
    for (size_t x = 0; x < width; x++)
        row[x] = (uint8_t)(int)(MIN(MAX(opacities[x], 0), 1) * UINT8_MAX + 0.5f);
}

/* Allocates and fills a plane whose width and height are already set. */
static hm_status fill_plane(const host *host, const opacity_rule *rule, const image *images, image *plane) {
    const size_t width = plane->width;
    float *opacities = host_alloc_raw(host, 2 * width * sizeof(float));
    if (!opacities || !(plane->pixels = host_alloc_raw(host, image_size(plane)))) {
        host_free(host, opacities);
        return FAIL_MEMORY();
    }
    float *cutoffs = opacities + width;
    reader readers[OPACITY_SOURCES];
    for (size_t i = 0; i < OPACITY_SOURCES; i++)
        reader_init(&readers[i], &images[i], rule->sources[i]);
    for (uint32_t y = 0; y < plane->height; y++) {
        for (size_t x = 0; x < width; x++) {
            opacities[x] = rule->is_mask ? rule->factor : 1;
            cutoffs[x] = rule->cutoff;
        }
        for (size_t i = 0; i < OPACITY_SOURCES; i++)
            if (images[i].pixels)
                multiply_row(&readers[i], plane, y, i == OPACITY_CUTOFF ? cutoffs : opacities);
        store_row(rule->is_mask, opacities, cutoffs, width, (uint8_t *)plane->pixels + y * width);
    }
    host_free(host, opacities);
    return HM_OK;
}

hm_status opacity_combine(const host *host, const opacity_rule *rule, const image images[OPACITY_SOURCES],
                          image *plane) {
    *plane = (image){NULL, 1, 1, 1, HM_SAMPLE_U8};
    for (size_t i = 0; i < OPACITY_SOURCES; i++) {
        if (images[i].pixels) {
            plane->width = MAX(plane->width, images[i].width);
            plane->height = MAX(plane->height, images[i].height);
        }
    }
    TRY(image_check_size(plane->width, plane->height));
    return fill_plane(host, rule, images, plane);
}

hm_status opacity_resize(const host *host, const image *plane, uint32_t width, uint32_t height, image *out) {
    image images[OPACITY_SOURCES] = {{0}};
    TRY(image_shrink(host, plane, (image_request){0}, MIN(width, plane->width), MIN(height, plane->height),
                     images));
    *out = images[0];
    if (out->width == width && out->height == height)
        return HM_OK;
    *out = (image){NULL, width, height, 1, HM_SAMPLE_U8};
    hm_status status = fill_plane(host, &(opacity_rule){0}, images, out);
    image_free(host, images);
    return status;
}

bool opacity_has_alpha(const image *image) {
    size_t count = image->channels == 4 ? 4 * (size_t)image->width * image->height : 0;
    for (size_t i = 3; i < count; i += 4)
        if (image->type == HM_SAMPLE_U8 ? ((const uint8_t *)image->pixels)[i] < UINT8_MAX
                                        : image_get(image, i) < 1)
            return true;
    return false;
}

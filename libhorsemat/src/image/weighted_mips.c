#include "image/weighted_mips.h"

#include "image/opacity.h"

#include <string.h>

static size_t texel_count(const image *image) {
    return (size_t)image->width * image->height;
}

/* Copies a plane of the same size into an image's alpha. Weights below `minimum` become 0. */
static void set_alpha(const image *image, const uint8_t *weights, uint8_t minimum) {
    for (size_t i = 0, count = texel_count(image); i < count; i++) {
        uint8_t weight = weights[i] < minimum ? 0 : weights[i];
        if (image->type == HM_SAMPLE_U8)
            ((uint8_t *)image->pixels)[4 * i + 3] = weight;
        else
            image_set(image, 4 * i + 3, (float)weight / UINT8_MAX);
    }
}

/* Sets a texel to the weighted mean colour of its visible neighbours. Returns false if none is visible. */
static inline bool fill_from_neighbours(const image *level, const uint8_t *weights, size_t x, size_t y) {
    const size_t width = level->width;
    const size_t columns[3] = {x ? x - 1 : x, x, MIN(x + 1, width - 1)};
    const size_t rows[3] = {(y ? y - 1 : y) * width, y * width, MIN(y + 1, level->height - 1) * width};
    uint32_t total = 0;
    UNROLL(9)
    for (size_t i = 0; i < 9; i++)
        total += weights[rows[i / 3] + columns[i % 3]];
    if (total == 0)
        return false;
    float sums[3] = {0};
    for (size_t i = 0; i < 9; i++) {
        size_t at = rows[i / 3] + columns[i % 3];
        for (size_t c = 0; weights[at] && c < 3; c++)
            sums[c] += (float)weights[at] * image_get(level, 4 * at + c);
    }
    for (size_t c = 0; c < 3; c++)
        image_set(level, 4 * (rows[1] + x) + c, sums[c] / (float)total);
    return true;
}

/* Fills in the colour of each hidden texel from its neighbours, or else from `smaller`, which is the next
   level or NULL. Returns whether any texel is visible. */
static bool fill_level(const image *level, const uint8_t *weights, const image *smaller) {
    const size_t sample = image_sample_size(level->type);
    bool is_visible = false;
    for (uint32_t y = 0; y < level->height; y++) {
        for (uint32_t x = 0; x < level->width; x++) {
            size_t at = (size_t)y * level->width + x;
            is_visible |= weights[at] > 0;
            if (weights[at] || fill_from_neighbours(level, weights, x, y) || !smaller)
                continue;
            size_t from =
                (size_t)MIN(y / 2, smaller->height - 1) * smaller->width + MIN(x / 2, smaller->width - 1);
            memcpy((char *)level->pixels + 4 * sample * at, (const char *)smaller->pixels + 4 * sample * from,
                   3 * sample);
        }
    }
    return is_visible;
}

/* Fills in the hidden texels of every level. If `top_weights` is not NULL, it is used in place of the first
   level's alpha. */
static hm_status fill_levels(const host *host, const uint8_t *top_weights, mips *mips) {
    uint8_t *weights = host_alloc_raw(host, texel_count(mips->levels));
    if (!weights)
        return FAIL_MEMORY();
    const image *smaller = NULL;
    for (uint32_t index = mips->count; index-- > 0;) {
        const image *level = &mips->levels[index];
        bool is_given = index == 0 && top_weights;
        for (size_t i = 0; !is_given && i < texel_count(level); i++)
            weights[i] = (uint8_t)(int)(image_get(level, 4 * i + 3) * UINT8_MAX + 0.5f);
        smaller = fill_level(level, is_given ? top_weights : weights, smaller) ? level : NULL;
    }
    host_free(host, weights);
    return HM_OK;
}

/* Builds the levels. If the source needs no downscaling, the first level must keep its own alpha. It is then
   copied to `original` before that alpha is overwritten, and swapped in at the end. The caller frees
   `original`. */
static hm_status make_levels(const host *host, image *source, const uint8_t *weights, uint8_t minimum,
                             image_request request, image *original, mips *out) {
    uint32_t width = MIN(source->width, request.limit), height = MIN(source->height, request.limit);
    request.cutout = false;
    if (width == source->width && height == source->height)
        TRY(image_shrink(host, source, request, width, height, original));
    request.cutout = true;
    set_alpha(source, weights, minimum);
    TRY(image_shrink(host, source, request, width, height, out->levels));
    TRY(mips_complete(host, request, out));
    if (!original->pixels)
        return fill_levels(host, NULL, out);
    const image weighted = out->levels[0];
    out->levels[0] = *original;
    *original = weighted;
    return fill_levels(host, weights, out);
}

hm_status weighted_mips_make(const host *host, image *source, const image *plane, bool is_mask,
                             image_request request, mips *out) {
    image weights, original = {0};
    TRY(opacity_resize(host, plane, source->width, source->height, &weights));
    hm_status status =
        make_levels(host, source, weights.pixels, is_mask ? OPACITY_FAINT + 1 : 0, request, &original, out);
    image_free(host, &original);
    image_free(host, &weights);
    return status;
}

hm_status weighted_mips_divide_alpha(const host *host, const image *plane, uint32_t first, mips *mips) {
    for (const image *level = mips->levels + first; level < mips->levels + mips->count; level++) {
        image means = {0};
        if (plane)
            TRY(opacity_resize(host, plane, level->width, level->height, &means));
        for (size_t i = 0; i < texel_count(level); i++) {
            float mean = plane ? image_get(&means, i) : 0;
            image_set(level, 4 * i + 3, mean > 0 ? MIN(image_get(level, 4 * i + 3) / mean, 1) : 1);
        }
        image_free(host, &means);
    }
    return HM_OK;
}

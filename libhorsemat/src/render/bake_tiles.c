#include "render/bake_tiles.h"

/* Returns the index of a sample, whose row counts from the top. */
static size_t index_of(const bake_tile *tile, uint32_t column, uint32_t row) {
    return (size_t)(tile->rows - 1 - row) * tile->stride + column;
}

static void resolve_texel(const bake_tile *tile, uint32_t x, uint32_t y, float texel[4]) {
    const uint32_t side = tile->samples;
    double sum[3] = {0}; /* with doubles, equal samples average to exactly their value */
    uint32_t count = 0;
    for (uint32_t row = y * side; row < (y + 1) * side; row++) {
        const size_t first = index_of(tile, x * side, row);
        for (size_t at = first; at < first + side; at++) {
            for (size_t c = 0; c < 3; c++)
                sum[c] += (double)tile->values[at][c];
            count += (tile->coverage ? tile->coverage[at][0] : tile->values[at][3]) > 0;
        }
    }
    const double weight = count ? 1.0 / count : 0;
    for (size_t c = 0; c < 3; c++)
        texel[c] = (float)(sum[c] * weight);
    texel[3] = (float)count / (float)(side * side);
}

void bake_tile_resolve(void *image, const bake_tile *tile) {
    const struct image *map = image;
    vec4 *texels = map->pixels;
    for (uint32_t y = 0; y < tile->height; y++)
        for (uint32_t x = 0; x < tile->width; x++)
            resolve_texel(tile, x, y, texels[(size_t)(tile->y + y) * map->width + tile->x + x]);
}

/* Reads a channel as a bit set. An author's code can also write to the output, so the value is checked. */
static uint64_t bits_in(float channel) {
    return channel > 0 && channel < 1 << BAKE_BITS_PER_CHANNEL ? (uint32_t)channel : 0;
}

void bake_tile_count(void *stats, const bake_tile *tile) {
    hm_bake_stats *total = stats;
    for (uint32_t row = 0; row < tile->height * tile->samples; row++) {
        const size_t first = index_of(tile, 0, row);
        for (size_t at = first; at < first + (size_t)tile->width * tile->samples; at++) {
            const float *found = tile->values[at], triangles = tile->coverage[at][0];
            total->varying_fields |= bits_in(found[0]) | bits_in(found[1]) << BAKE_BITS_PER_CHANNEL;
            total->not_finite += found[2] > 0;
            total->covered += triangles > 0;
            total->overlapped += triangles > 1;
            total->discarded += triangles > 0 && found[3] == 0;
        }
    }
}

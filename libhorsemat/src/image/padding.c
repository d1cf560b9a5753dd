/* This is a chamfer distance transform that carries colours along. While it runs, the alpha of an empty texel
   holds the negated distance to the source of its colour. */
#include "image/padding.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Visits the texels forward or backward. Each empty texel takes its colour from the best of the four
   neighbours that were visited before it. */
static void sweep(const image *map, int direction) {
    static const struct {
        int x, y;
        float distance;
    } NEIGHBOURS[] = {{-1, 0, 1}, {0, -1, 1}, {-1, -1, 1.4142f}, {1, -1, 1.4142f}};
    float(*texels)[4] = map->pixels;
    const int64_t width = map->width, height = map->height;
    for (int64_t y = direction > 0 ? 0 : height - 1; y >= 0 && y < height; y += direction) {
        for (int64_t x = direction > 0 ? 0 : width - 1; x >= 0 && x < width; x += direction) {
            float *texel = texels[y * width + x];
            for (size_t i = 0; texel[3] < 0 && i < COUNT_OF(NEIGHBOURS); i++) {
                const int64_t from_x = x + (int64_t)direction * NEIGHBOURS[i].x,
                              from_y = y + (int64_t)direction * NEIGHBOURS[i].y;
                if (from_x < 0 || from_x >= width || from_y < 0 || from_y >= height)
                    continue;
                const float *from = texels[from_y * width + from_x];
                const float offered = (from[3] < 0 ? from[3] : 0) - NEIGHBOURS[i].distance;
                if (offered > texel[3]) {
                    memcpy(texel, from, 3 * sizeof *texel);
                    texel[3] = offered;
                }
            }
        }
    }
}

void padding_fill(const image *map) {
    float(*texels)[4] = map->pixels;
    const size_t count = (size_t)map->width * map->height;
    bool has_gaps = false;
    for (size_t i = 0; i < count; i++) {
        if (texels[i][3] == 0) {
            texels[i][3] = -FLT_MAX;
            has_gaps = true;
        }
    }
    if (!has_gaps)
        return;
    sweep(map, 1);
    sweep(map, -1);
    for (size_t i = 0; i < count; i++)
        texels[i][3] = fmaxf(texels[i][3], 0);
}

#include "raster/quads.h"

#include "core/compiler.h"
#include "core/cpu.h"

enum { ALL_SAMPLES = (1 << RASTER_SAMPLES) - 1, MAX_SHARED_VERTICES = 12 };

#define SIXTEENTHS(a, b, c, d) ((a) + 0.5f) / 16, ((b) + 0.5f) / 16, ((c) + 0.5f) / 16, ((d) + 0.5f) / 16

/* The samples are listed from the middle outward. */
const sample_pattern QUAD_SAMPLES = {
    {SIXTEENTHS(9, 7, 5, 12), SIXTEENTHS(3, 10, 13, 11), SIXTEENTHS(6, 8, 4, 2), SIXTEENTHS(0, 15, 14, 1)},
    {SIXTEENTHS(9, 5, 10, 7), SIXTEENTHS(6, 13, 11, 3), SIXTEENTHS(14, 1, 2, 12), SIXTEENTHS(8, 4, 15, 0)}};

/* Holds connected triangles within one square. */
typedef struct patch {
    uint32_t object;
    bool is_clockwise;
    uint32_t vertices[MAX_SHARED_VERTICES], vertex_count;
    uint64_t samples; /* a bit for each covered sample, corner by corner */
} patch;

typedef struct square {
    const rasterizer *rasterizer;
    const raster_triangle *triangles;
    const raster_pixel *pixels[QUAD_CORNERS];
    patch patches[MAX_QUADS_IN_SQUARE];
    size_t patch_count;
} square;

static uint32_t in_corner(uint64_t samples, size_t corner) {
    return samples >> corner * RASTER_SAMPLES & ALL_SAMPLES;
}

static ALWAYS_INLINE uint64_t samples_of_triangle(const square *square, int32_t triangle) {
    static const uint32_t BITS[RASTER_SAMPLES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t halves[2] = {0};
    for (size_t half = 0; half < 2; half++) {
        const int32_t *left = square->pixels[2 * half]->triangles;
        const int32_t *right = square->pixels[2 * half + 1]->triangles;
        for (size_t s = 0; s < RASTER_SAMPLES; s++)
            halves[half] |= (-(uint32_t)(left[s] == triangle) & BITS[s]) |
                            (-(uint32_t)(right[s] == triangle) & BITS[s] << RASTER_SAMPLES);
    }
    return halves[0] | (uint64_t)halves[1] << 32;
}

static bool shares_vertex(const patch *patch, const uint32_t vertices[3]) {
    bool is_shared = false;
    for (size_t i = 0; i < patch->vertex_count; i++)
        is_shared |= patch->vertices[i] == vertices[0] || patch->vertices[i] == vertices[1] ||
                     patch->vertices[i] == vertices[2];
    return is_shared;
}

/* Adds a triangle to the patch that it shares a vertex with, or starts a new patch. There must be room for a
   new one. */
static ALWAYS_INLINE void add_triangle(square *square, const raster_triangle *triangle, uint64_t samples) {
    const raster_object *object = &square->rasterizer->view->objects[triangle->object];
    const uint32_t *vertices = object->mesh->indices.items + triangle->first_index;
    bool is_clockwise =
        object->cull_mode == HM_CULL_MODE_NONE &&
        rasterizer_edges(square->rasterizer, triangle->object, triangle->first_index).determinant < 0;
    patch *patch = square->patches, *end = patch + square->patch_count;
    while (patch < end && !(patch->object == triangle->object && patch->is_clockwise == is_clockwise &&
                            shares_vertex(patch, vertices)))
        patch++;
    if (patch == end) {
        square->patch_count++;
        patch->object = triangle->object;
        patch->is_clockwise = is_clockwise;
        patch->samples = patch->vertex_count = 0;
    }
    patch->samples |= samples;
    for (size_t i = 0; i < 3 && patch->vertex_count < MAX_SHARED_VERTICES; i++)
        patch->vertices[patch->vertex_count++] = vertices[i];
}

/* Groups the covered samples into patches, and returns the samples that fitted into one. The corners take
   turns, so that each gets a patch even when there are too many triangles. */
static ALWAYS_INLINE uint64_t find_patches(square *square, uint64_t covered) {
    uint64_t left = covered;
    square->patch_count = 0;
    for (size_t corner = 0; left && square->patch_count < MAX_QUADS_IN_SQUARE;
         corner = (corner + 1) % QUAD_CORNERS) {
        if (!in_corner(left, corner))
            continue;
        int32_t triangle = square->pixels[corner]->triangles[bits_lowest(in_corner(left, corner))];
        uint64_t samples = samples_of_triangle(square, triangle);
        add_triangle(square, &square->triangles[triangle], samples);
        left &= ~samples;
    }
    return covered & ~left;
}

/* Places a corner at the centroid of its samples, on the triangle of the most central sample. */
static ALWAYS_INLINE struct quad_corner place_corner(const square *square, size_t corner, uint32_t samples) {
    int32_t triangle = square->pixels[corner]->triangles[bits_lowest(samples)];
    struct quad_corner placed = {square->triangles[triangle].first_index, 1, 0.5f, 0.5f};
    if (samples == ALL_SAMPLES)
        return placed;
    float count = (float)bits_count(samples);
    for (placed.x = placed.y = 0; samples; samples &= samples - 1) {
        placed.x += QUAD_SAMPLES.x[bits_lowest(samples)];
        placed.y += QUAD_SAMPLES.y[bits_lowest(samples)];
    }
    return (struct quad_corner){placed.first_index, count / RASTER_SAMPLES, placed.x / count,
                                placed.y / count};
}

/* Fills a quad from a patch. A corner that the patch does not cover extrapolates a neighbour's triangle by
   one whole pixel. */
static ALWAYS_INLINE void fill_quad(const square *square, const patch *patch, quad *quad) {
    quad->object = patch->object;
    for (size_t i = 0; i < QUAD_CORNERS; i++)
        if (in_corner(patch->samples, i))
            quad->corners[i] = place_corner(square, i, in_corner(patch->samples, i));
    for (size_t i = 0; i < QUAD_CORNERS; i++) {
        size_t away = 0;
        while (!in_corner(patch->samples, i ^ away))
            away++;
        if (away) {
            quad->corners[i] = quad->corners[i ^ away];
            quad->corners[i].weight = 0;
        }
    }
}

static ALWAYS_INLINE hm_status add_square(square *square, quad place, quad_list *list) {
    const uint64_t covered = ~samples_of_triangle(square, RASTER_NOTHING);
    if (!covered)
        return HM_OK;
    const uint64_t placed = find_patches(square, covered);
    if (!ARRAY_RESERVE(square->rasterizer->host, list->quads, list->quads.count + square->patch_count))
        return FAIL_MEMORY();
    quad *quads = list->quads.items + list->quads.count;
    list->quads.count += square->patch_count;
    for (size_t i = 0; i < square->patch_count; i++) {
        quads[i].x = place.x;
        quads[i].y = place.y;
        fill_quad(square, &square->patches[i], &quads[i]);
    }
    for (size_t corner = 0; placed != covered && corner < QUAD_CORNERS; corner++) {
        uint32_t all = in_corner(covered, corner), shaded = in_corner(placed, corner);
        /* Scale up the weights to make up for the samples that fitted into no patch. */
        for (size_t i = 0; shaded != all && i < square->patch_count; i++)
            quads[i].corners[corner].weight *= (float)bits_count(all) / (float)bits_count(shaded);
    }
    return HM_OK;
}

static ALWAYS_INLINE hm_status add_squares(const rasterizer *rasterizer, uint32_t strip,
                                           const raster_pixel *pixels, quad_list *list) {
    square square = {rasterizer, .triangles = rasterizer->strips[strip].triangles.items};
    for (size_t y = 0; y < RASTER_STRIP_ROWS; y += 2) {
        for (size_t x = 0; x < rasterizer->pitch; x += 2) {
            for (size_t i = 0; i < QUAD_CORNERS; i++)
                square.pixels[i] = &pixels[(y + i / 2) * rasterizer->pitch + x + i % 2];
            const quad place = {(uint16_t)x, .y = (uint16_t)((size_t)strip * RASTER_STRIP_ROWS + y)};
            TRY(add_square(&square, place, list));
        }
    }
    return HM_OK;
}

TARGET_AVX2 static hm_status add_squares_avx2(const rasterizer *rasterizer, uint32_t strip,
                                              const raster_pixel *pixels, quad_list *list) {
    return add_squares(rasterizer, strip, pixels, list);
}

static hm_status add_strip(const rasterizer *rasterizer, uint32_t strip, raster_pixel *pixels,
                           quad_list *list) {
    if (!rasterizer->strips[strip].triangles.count)
        return HM_OK;
    rasterizer_draw_strip(rasterizer, strip, pixels);
    return cpu_has_avx2() ? add_squares_avx2(rasterizer, strip, pixels, list)
                          : add_squares(rasterizer, strip, pixels, list);
}

hm_status quads_from_rows(const rasterizer *rasterizer, uint32_t first_row, uint32_t rows, quad_list *list) {
    raster_pixel *pixels = rasterizer_alloc_strip(rasterizer);
    hm_status status = pixels ? HM_OK : FAIL_MEMORY();
    for (uint32_t row = 0; status == HM_OK && row < rows; row += RASTER_STRIP_ROWS)
        status = add_strip(rasterizer, (first_row + row) / RASTER_STRIP_ROWS, pixels, list);
    host_free(rasterizer->host, pixels);
    return status;
}

#include "render/prefilter.h"

#include "core/cpu.h"
#include "image/panorama.h"
#include "render/octahedral.h"

#include <stdatomic.h>

enum {
    COARSEST = 16, /* cells across the square */
    FINEST = 256,
    LEVELS = 5,
    CELL_COUNT = (4 * FINEST * FINEST - COARSEST * COARSEST) / 3,
    BINNED_WIDTH = 1024, /* the panorama is binned at this resolution, whatever its own size */
    BINNED_HEIGHT = 512,
    BLOCK_SIDE = 8,    /* the last block of a row or a column has one more texel */
    BLOCK_TEXELS = 96, /* the most in a block, rounded up to whole pairs of vectors */
    BATCH = 64,        /* the number of cells that are accumulated together */
    MAX_CHOSEN = BATCH + 4,
};

/* In a level that is N cells across, a cell spans about this many radians divided by N. */
#define CELL_SPAN 4.2f

/* A cell is split while its size, relative to its distance from the block or to the lobe's width, is above
   this. */
#define MAX_APPARENT_SIZE 0.4f

typedef prefilter_cell cell;

struct prefilter {
    cell *levels[LEVELS];
    cell cells[CELL_COUNT];
    bool use_avx2;
};

/* Holds a rectangle of output texels, laid out for vector arithmetic. */
typedef struct block {
    float x[BLOCK_TEXELS], y[BLOCK_TEXELS], z[BLOCK_TEXELS];
    float sums[4][BLOCK_TEXELS];    /* the weighted sums of red, green, blue and area */
    float (*weights)[BLOCK_TEXELS]; /* a row for each chosen cell */
    uint32_t count;
    vec3 center;
    float radius, alpha;
    const cell *chosen[MAX_CHOSEN]; /* the cells that wait to be accumulated */
} block;

/* Finds the finest cell of each direction in a row of the binned grid. */
static void find_cells(float ring, float up, vec4 equator[restrict BINNED_WIDTH], int *restrict found) {
    for (size_t x = 0; x < BINNED_WIDTH; x++) {
        vec2 point;
        octahedral_from_direction((vec3){ring * equator[x][0], up, ring * equator[x][2]}, point);
        int column = (int)((point[0] + 1) * 0.5f * FINEST), row = (int)((point[1] + 1) * 0.5f * FINEST);
        found[x] = MIN(row, FINEST - 1) * FINEST + MIN(column, FINEST - 1);
    }
}

static void bin_panorama(cell *finest, const image *panorama) {
    vec4 equator[BINNED_WIDTH] = {0};
    for (size_t x = 0; x < BINNED_WIDTH; x++)
        panorama_direction(((float)x + 0.5f) / BINNED_WIDTH, 0.5f, equator[x]);
    const bool is_on_grid = panorama->width == BINNED_WIDTH && panorama->height == BINNED_HEIGHT;
    vec4 *texels = panorama->pixels;
    for (size_t y = 0; y < BINNED_HEIGHT; y++) {
        float v = ((float)y + 0.5f) / BINNED_HEIGHT, ring = sinf(GLM_PIf * v), up = cosf(GLM_PIf * v);
        float area = ring / BINNED_WIDTH / BINNED_HEIGHT;
        int found[BINNED_WIDTH];
        find_cells(ring, up, equator, found);
        vec4 height = {0, up, 0, 0}, across = {ring, 0, ring, 0};
        vec4 color_area = {area, area, area, 0}, own_area = {0, 0, 0, area};
        for (size_t x = 0; x < BINNED_WIDTH; x++) {
            vec4 radiance, direction, light;
            if (is_on_grid)
                glm_vec4_maxv(texels[y * BINNED_WIDTH + x], GLM_VEC4_ZERO, radiance);
            else
                panorama_sample(panorama, ((float)x + 0.5f) / BINNED_WIDTH, v, radiance);
            glm_vec4_copy(height, direction);
            glm_vec4_muladd(equator[x], across, direction);
            glm_vec4_copy(own_area, light);
            glm_vec4_muladd(radiance, color_area, light);
            cell *cell = &finest[found[x]];
            glm_vec4_add(cell->light, light, cell->light);
            glm_vec4_muladds(direction, area * (glm_vec3_hadd(radiance) + 1e-9f), cell->center);
        }
    }
}

prefilter *prefilter_create(const host *host, const image *panorama) {
    prefilter *tree = host_alloc(host, sizeof *tree);
    if (!tree)
        return NULL;
    for (size_t level = 0, start = 0, side = COARSEST; level < LEVELS;
         level++, start += side * side, side *= 2)
        tree->levels[level] = &tree->cells[start];
    tree->use_avx2 = cpu_has_avx2();
    bin_panorama(tree->levels[LEVELS - 1], panorama);
    for (size_t level = LEVELS - 1, side = FINEST; level > 0; level--, side /= 2) {
        for (size_t y = 0; y < side; y++) {
            for (size_t x = 0; x < side; x++) {
                cell *child = &tree->levels[level][y * side + x];
                cell *parent = &tree->levels[level - 1][y / 2 * (side / 2) + x / 2];
                glm_vec4_add(parent->light, child->light, parent->light);
                glm_vec4_add(parent->center, child->center, parent->center);
            }
        }
    }
    for (size_t i = 0; i < CELL_COUNT; i++) {
        float *center = tree->cells[i].center;
        float largest = MAX(MAX(fabsf(center[0]), fabsf(center[1])), MAX(fabsf(center[2]), FLT_MIN));
        /* Scale it before normalising, or its squared length could overflow or underflow. */
        glm_vec4_divs(center, largest, center);
        glm_vec3_normalize(center);
    }
    return tree;
}

void prefilter_destroy(const host *host, prefilter *prefilter) {
    host_free(host, prefilter);
}

const prefilter_cell *prefilter_cells(const prefilter *prefilter) {
    _Static_assert(16 * COARSEST * COARSEST == PREFILTER_CELL_COUNT, "it is the third level");
    return prefilter->levels[2];
}

/* Computes a cell's weight for each texel of a block. With the view along the normal, D depends on (1 +
   cosine) / 2. Constant factors cancel when the sums are divided by the summed areas. */
static ALWAYS_INLINE void compute_weights(const cell *cell, const block *block, size_t texels, float alpha,
                                          float *restrict weights) {
    const float slope = 0.5f * (1 - alpha * alpha) / (alpha * alpha);
    const float x = cell->center[0], y = cell->center[1], z = cell->center[2];
    for (size_t i = 0; i < texels; i++)
        weights[i] = glm_max(block->x[i] * x + block->y[i] * y + block->z[i] * z, 0);
    if (alpha == PREFILTER_COSINE)
        return;
    for (size_t i = 0; i < texels; i++) {
        float cosine = weights[i], spread = 1 + slope - slope * cosine;
        weights[i] = glm_pow2(cosine / (spread * (cosine + PREFILTER_FADE)));
    }
}

/* Computes the weights of all the chosen cells before any is added, so that no sum waits for a division. */
static ALWAYS_INLINE void compute_chosen_weights(block *block, size_t cell_count) {
    const float alpha = block->alpha;
    for (size_t c = 0; c < cell_count; c++) {
        if (block->count == BLOCK_SIDE * BLOCK_SIDE) /* a constant lets the compiler unroll the loops */
            compute_weights(block->chosen[c], block, (size_t)BLOCK_SIDE * BLOCK_SIDE, alpha,
                            block->weights[c]);
        else
            compute_weights(block->chosen[c], block, BLOCK_TEXELS, alpha, block->weights[c]);
    }
}

#ifdef HAS_VECTOR_TYPES
typedef float narrow_lanes UNALIGNED_VECTOR(16);
typedef float wide_lanes UNALIGNED_VECTOR(32);
#else
typedef float narrow_lanes, wide_lanes;
#endif

/* Adds the weighted light of the chosen cells to a block. The sums stay in registers only with vectors of
   the processor's own width, and so this is a macro. */
#define ADD_CHOSEN(block, cell_count, lanes)                                                                \
    do {                                                                                                    \
        for (size_t i = 0; i < (block)->count; i += 2 * sizeof(lanes) / sizeof(float)) {                    \
            lanes sums[4][2] = {0};                                                                         \
            for (size_t c = 0; c < (cell_count); c++)                                                       \
                for (size_t k = 0; k < 4; k++)                                                              \
                    for (size_t j = 0; j < 2; j++)                                                          \
                        sums[k][j] += ((lanes *)&(block)->weights[c][i])[j] * (block)->chosen[c]->light[k]; \
            for (size_t k = 0; k < 4; k++)                                                                  \
                for (size_t j = 0; j < 2; j++)                                                              \
                    ((lanes *)&(block)->sums[k][i])[j] += sums[k][j];                                       \
        }                                                                                                   \
    } while (0)

static void gather_portable(block *block, size_t cell_count) {
    compute_chosen_weights(block, cell_count);
    ADD_CHOSEN(block, cell_count, narrow_lanes);
}

TARGET_AVX2 static void gather_avx2(block *block, size_t cell_count) {
    compute_chosen_weights(block, cell_count);
    ADD_CHOSEN(block, cell_count, wide_lanes);
}

/* Returns the cosine between two unit vectors that are this far apart. */
static float cosine_at(float distance) {
    return 1 - 0.5f * distance * distance;
}

/* Adds one level of the quadtree to a block. `squares` lists groups of 2 x 2 cells by the index of the first.
   Cells that appear small enough are accumulated. The children of the others are listed in `next`, and their
   number of groups is returned. To avoid mispredicted branches, each cell is written to both lists, but
   counted in at most one. */
static size_t accumulate_level(const prefilter *tree, block *block, size_t level, const uint16_t *squares,
                               size_t square_count, uint16_t *next) {
    void (*gather_cells)(struct block *, size_t) = tree->use_avx2 ? gather_avx2 : gather_portable;
    const uint32_t side = (uint32_t)COARSEST << level;
    const float size = CELL_SPAN / (float)side;
    const float lobe_width = block->alpha == PREFILTER_COSINE ? 1 : 1.3f * block->alpha;
    const bool may_split = level + 1 < LEVELS && size > MAX_APPARENT_SIZE * lobe_width;
    const float too_near = may_split ? cosine_at(block->radius + size / MAX_APPARENT_SIZE) : 2;
    /* Cells below this cosine are under the horizon of every texel in the block. */
    const float horizon = cosine_at(GLM_SQRT2f + block->radius + size);
    size_t chosen_count = 0, next_count = 0;
    for (size_t i = 0; i < square_count; i++) {
        for (uint32_t corner = 0; corner < 4; corner++) {
            uint32_t index = squares[i] + corner / 2 * side + corner % 2;
            cell *cell = &tree->levels[level][index];
            float cosine = glm_vec3_dot(cell->center, block->center);
            block->chosen[chosen_count] = cell;
            chosen_count += (cosine >= horizon) - (cosine > too_near);
            next[next_count] = (uint16_t)(4 * index - 2 * (index & (side - 1)));
            next_count += cosine > too_near;
        }
        if (chosen_count >= BATCH || i + 1 == square_count) {
            gather_cells(block, chosen_count);
            chosen_count = 0;
        }
    }
    return next_count;
}

static uint32_t block_length(uint32_t start, uint32_t side) {
    return start + BLOCK_SIDE + 1 == side ? BLOCK_SIDE + 1 : BLOCK_SIDE;
}

static void init_block(block *block, uint32_t left, uint32_t top, uint32_t side) {
    vec3 directions[BLOCK_TEXELS];
    for (uint32_t y = top; y < top + block_length(top, side); y++) {
        for (uint32_t x = left; x < left + block_length(left, side); x++) {
            uint32_t i = block->count++;
            octahedral_texel_direction(x, y, side, directions[i]);
            block->x[i] = directions[i][0];
            block->y[i] = directions[i][1];
            block->z[i] = directions[i][2];
            glm_vec3_add(block->center, directions[i], block->center);
        }
    }
    glm_vec3_normalize(block->center);
    float farthest = 0;
    for (size_t i = 0; i < block->count; i++)
        farthest = glm_max(farthest, glm_vec3_distance2(block->center, directions[i]));
    block->radius = sqrtf(farthest);
}

static void fill_block(const prefilter *tree, const prefilter_tile *tile, uint32_t left, uint32_t top) {
    _Alignas(32) float weights[MAX_CHOSEN][BLOCK_TEXELS];
    _Alignas(32) block block = {.weights = weights, .alpha = tile->alpha};
    init_block(&block, left, top, tile->side);
    uint16_t squares[2][FINEST * FINEST / 4];
    size_t count = 0;
    for (uint32_t y = 0; y < COARSEST; y += 2)
        for (uint32_t x = 0; x < COARSEST; x += 2)
            squares[0][count++] = (uint16_t)(y * COARSEST + x);
    for (size_t level = 0; count; level++)
        count = accumulate_level(tree, &block, level, squares[level % 2], count, squares[1 - level % 2]);
    for (size_t y = top, i = 0; y < top + block_length(top, tile->side); y++)
        for (size_t x = left; x < left + block_length(left, tile->side); x++, i++)
            for (size_t k = 0; k < 4; k++)
                tile->texels[y * tile->pitch + 4 * x + k] = block.sums[k][i] / block.sums[3][i];
}

void prefilter_fill(const prefilter *prefilter, prefilter_tile *tile) {
    for (uint32_t y; (y = atomic_fetch_add(&tile->next_row, BLOCK_SIDE)) < tile->side - 1;)
        for (uint32_t x = 0; x < tile->side - 1; x += BLOCK_SIDE)
            fill_block(prefilter, tile, x, y);
}

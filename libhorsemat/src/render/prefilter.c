#include "render/prefilter.h"

#include "core/cpu.h"
#include "image/panorama.h"
#include "render/octahedral.h"

enum {
    COARSEST = 16, /* cells across the square */
    FINEST = 256,
    LEVELS = 5,
    CELL_COUNT = (4 * FINEST * FINEST - COARSEST * COARSEST) / 3,
    BINNED_WIDTH = 1024, /* the grid of the panorama that is binned, whatever its own size */
    BINNED_HEIGHT = 512,
    BLOCK_SIDE = 8,
    BLOCK_TEXELS = BLOCK_SIDE * BLOCK_SIDE,
};

/* A cell of a level N across spans about this many radians over N. */
#define CELL_SPAN 4.2f

/* A cell is split while it looks larger than this, from the block or within the lobe. */
#define MAX_APPARENT_SIZE 0.4f

typedef struct cell {
    vec3 light; /* radiance times area */
    float area;
    vec3 center; /* weighted by light, and not normalised until the tree is whole */
} cell;

struct prefilter {
    cell *levels[LEVELS];
    cell cells[CELL_COUNT];
    const cell *chosen[FINEST * FINEST];
    size_t chosen_count;
    bool use_avx2;
};

/* Holds a square of output texels, laid out for the compiler to vectorise. */
typedef struct block {
    float x[BLOCK_TEXELS], y[BLOCK_TEXELS], z[BLOCK_TEXELS];
    float sums[4][BLOCK_TEXELS]; /* of light, and of area */
    vec3 center;
    float radius, lobe_width;
} block;

static void bin_panorama(cell *finest, const image *panorama) {
    vec3 equator[BINNED_WIDTH];
    for (size_t x = 0; x < BINNED_WIDTH; x++)
        panorama_direction(((float)x + 0.5f) / BINNED_WIDTH, 0.5f, equator[x]);
    for (size_t y = 0; y < BINNED_HEIGHT; y++) {
        float v = ((float)y + 0.5f) / BINNED_HEIGHT, ring = sinf(GLM_PIf * v), up = cosf(GLM_PIf * v);
        float area = ring / BINNED_WIDTH / BINNED_HEIGHT; /* only ratios of areas matter */
        for (size_t x = 0; x < BINNED_WIDTH; x++) {
            vec3 direction = {ring * equator[x][0], up, ring * equator[x][2]}, radiance;
            vec2 point;
            octahedral_from_direction(direction, point);
            panorama_sample(panorama, ((float)x + 0.5f) / BINNED_WIDTH, v, radiance);
            int column = (int)((point[0] + 1) * 0.5f * FINEST), row = (int)((point[1] + 1) * 0.5f * FINEST);
            cell *cell = &finest[MIN(row, FINEST - 1) * FINEST + MIN(column, FINEST - 1)];
            glm_vec3_muladds(radiance, area, cell->light);
            glm_vec3_muladds(direction, area * (glm_vec3_hadd(radiance) + 1e-9f), cell->center);
            cell->area += area;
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
        for (size_t i = 0; i < side * side; i++) {
            cell *child = &tree->levels[level][i];
            cell *parent = &tree->levels[level - 1][i / side / 2 * (side / 2) + i % side / 2];
            glm_vec3_add(parent->light, child->light, parent->light);
            glm_vec3_add(parent->center, child->center, parent->center);
            parent->area += child->area;
        }
    }
    for (size_t i = 0; i < CELL_COUNT; i++) {
        float *center = tree->cells[i].center;
        float largest = fmaxf(fmaxf(fabsf(center[0]), fabsf(center[1])), fmaxf(fabsf(center[2]), FLT_MIN));
        glm_vec3_divs(center, largest, center); /* first, or its square could overflow or vanish */
        glm_vec3_normalize(center);
    }
    return tree;
}

void prefilter_destroy(const host *host, prefilter *prefilter) {
    host_free(host, prefilter);
}

static void choose_cells(prefilter *tree, block *block, size_t level, size_t x, size_t y) {
    size_t side = (size_t)COARSEST << level;
    cell *cell = &tree->levels[level][y * side + x];
    float size = CELL_SPAN / (float)side,
          gap = glm_vec3_distance(cell->center, block->center) - block->radius;
    if (gap - size > GLM_SQRT2f)
        return; /* below every texel's horizon */
    if (level + 1 < LEVELS && size > MAX_APPARENT_SIZE * MAX(gap, block->lobe_width)) {
        for (size_t i = 0; i < 4; i++)
            choose_cells(tree, block, level + 1, 2 * x + i % 2, 2 * y + i / 2);
    } else {
        tree->chosen[tree->chosen_count++] = cell;
    }
}

/* Adds the chosen cells' light to a block. With the view along the normal, D depends on (1 + cosine) / 2, and
   Smith's visibility is close to 1 / (cosine + mix(cosine, 1, alpha)). Constant factors cancel against the
   summed areas. */
static ALWAYS_INLINE void gather(const prefilter *tree, block *restrict block, float alpha, bool is_cosine) {
    float slope = 0.5f * (1 - alpha * alpha) / (alpha * alpha);
    for (size_t c = 0; c < tree->chosen_count; c++) {
        const cell cell = *tree->chosen[c];
        for (size_t i = 0; i < BLOCK_TEXELS; i++) {
            float cosine =
                block->x[i] * cell.center[0] + block->y[i] * cell.center[1] + block->z[i] * cell.center[2];
            cosine = 0.5f * (cosine + fabsf(cosine)); /* max(cosine, 0), in a form that vectorises */
            float weight = cosine;
            if (!is_cosine) {
                float spread = 1 + slope * (1 - cosine);
                weight /= spread * spread * ((2 - alpha) * cosine + alpha);
            }
            for (size_t k = 0; k < 3; k++)
                block->sums[k][i] += weight * cell.light[k];
            block->sums[3][i] += weight * cell.area;
        }
    }
}

static ALWAYS_INLINE void gather_lobe(const prefilter *tree, block *block, float alpha) {
    if (alpha == PREFILTER_COSINE)
        gather(tree, block, 1, true);
    else
        gather(tree, block, alpha, false);
}

TARGET_AVX2 static void gather_lobe_avx2(const prefilter *tree, block *block, float alpha) {
    gather_lobe(tree, block, alpha);
}

static void fill_block(prefilter *tree, float alpha, uint32_t side, const uint32_t corner[2], float *tile,
                       size_t pitch) {
    block block = {.lobe_width = alpha == PREFILTER_COSINE ? 1 : 1.3f * alpha};
    uint32_t x[BLOCK_TEXELS], y[BLOCK_TEXELS];
    vec3 directions[BLOCK_TEXELS];
    for (uint32_t i = 0; i < BLOCK_TEXELS; i++) {
        x[i] = MIN(corner[0] + i % BLOCK_SIDE, side - 1);
        y[i] = MIN(corner[1] + i / BLOCK_SIDE, side - 1);
        octahedral_texel_direction(x[i], y[i], side, directions[i]);
        block.x[i] = directions[i][0];
        block.y[i] = directions[i][1];
        block.z[i] = directions[i][2];
        glm_vec3_add(block.center, directions[i], block.center);
    }
    glm_vec3_normalize(block.center);
    for (size_t i = 0; i < BLOCK_TEXELS; i++)
        block.radius = fmaxf(block.radius, glm_vec3_distance(block.center, directions[i]));

    tree->chosen_count = 0;
    for (size_t i = 0; i < (size_t)COARSEST * COARSEST; i++)
        choose_cells(tree, &block, 0, i % COARSEST, i / COARSEST);
    if (tree->use_avx2)
        gather_lobe_avx2(tree, &block, alpha);
    else
        gather_lobe(tree, &block, alpha);
    for (size_t i = 0; i < BLOCK_TEXELS; i++)
        for (size_t k = 0; k < 4; k++)
            tile[y[i] * pitch + 4 * (size_t)x[i] + k] = block.sums[k][i] / block.sums[3][i];
}

void prefilter_fill(prefilter *prefilter, float alpha, uint32_t side, float *tile, size_t pitch) {
    for (uint32_t y = 0; y < side; y += BLOCK_SIDE)
        for (uint32_t x = 0; x < side; x += BLOCK_SIDE)
            fill_block(prefilter, alpha, side, (uint32_t[]){x, y}, tile, pitch);
}

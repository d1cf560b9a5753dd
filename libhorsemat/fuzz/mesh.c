/* Meshes, and the normals and tangents that are generated for them. An input is a byte of flags, a count of
   vertices, a byte for each of their numbers, and then indices. The numbers come from a short table, so that
   vertices often coincide and triangles are often degenerate. */
#include "mesh/mesh.h"
#include "fuzz.h"

#include <float.h>
#include <math.h>

enum { HEADER_SIZE = 2, MAX_VERTICES = 32, NUMBERS_PER_VERTEX = 3 + 3 + 2 + 2, MAX_INDICES = 384 };
enum { HAS_NORMALS = 1, HAS_UVS = 2, HAS_SECOND_UVS = 4, HAS_HUGE_NUMBERS = 8 };
enum { HUGE_NUMBER_COUNT = 4 }; /* at the end of the table; products of them overflow */

static const float NUMBERS[] = {0,     1,      -1,     0.5f,   2,     -0.0f,  0.25f,   3,
                                1e-5f, 1e-20f, 1e-30f, 1e-40f, 1e10f, -1e19f, FLT_MAX, -FLT_MAX};

static bool is_finite(const float vector[3]) {
    return isfinite(vector[0]) && isfinite(vector[1]) && isfinite(vector[2]);
}

/* Splitting vertices must leave each corner where it was, with a frame that a shader can use. */
static void check_corners(const mesh *mesh, const hm_mesh_desc *desc, bool may_overflow) {
    CHECK(mesh->indices.count == desc->index_count);
    for (size_t i = 0; i < mesh->indices.count; i++) {
        CHECK(mesh->indices.items[i] < mesh->vertices.count);
        const vertex *corner = &mesh->vertices.items[mesh->indices.items[i]];
        for (size_t axis = 0; axis < 3; axis++)
            CHECK(corner->position[axis] == desc->positions[3 * (size_t)desc->indices[i] + axis]);
        CHECK(may_overflow || (is_finite(corner->normal) && is_finite(corner->tangent)));
        CHECK(fabsf(corner->tangent[3]) == 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE)
        return 0;
    const size_t count = 1U + data[1] % MAX_VERTICES, indices_at = HEADER_SIZE + count * NUMBERS_PER_VERTEX;
    if (size < indices_at)
        return 0;
    const bool may_overflow = data[0] & HAS_HUGE_NUMBERS;
    const size_t choices = COUNT_OF(NUMBERS) - (may_overflow ? 0 : HUGE_NUMBER_COUNT);
    float numbers[MAX_VERTICES * NUMBERS_PER_VERTEX];
    for (size_t i = 0; i < count * NUMBERS_PER_VERTEX; i++)
        numbers[i] = NUMBERS[data[HEADER_SIZE + i] % choices];
    uint32_t indices[MAX_INDICES];
    const size_t index_count = MIN(size - indices_at, MAX_INDICES) / 3 * 3;
    for (size_t i = 0; i < index_count; i++)
        indices[i] = (uint32_t)(data[indices_at + i] % count);

    const hm_mesh_desc desc = {.struct_size = sizeof desc,
                               .positions = numbers,
                               .normals = data[0] & HAS_NORMALS ? numbers + 3 * count : NULL,
                               .uvs = data[0] & HAS_UVS ? numbers + 6 * count : NULL,
                               .uvs1 = data[0] & HAS_SECOND_UVS ? numbers + 8 * count : NULL,
                               .indices = indices,
                               .vertex_count = (uint32_t)count,
                               .index_count = (uint32_t)index_count};
    static const host HOST = {0};
    mesh *first, *second;
    if (mesh_from_arrays(&HOST, &desc, &first) != HM_OK) {
        CHECK(*hm_error_message());
        return 0;
    }
    OK(mesh_for_normal_map(first, 1, &second));
    check_corners(first, &desc, may_overflow);
    check_corners(second, &desc, may_overflow);
    object_release(first);
    return 0;
}

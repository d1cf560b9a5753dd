#include "trace/welding.h"

#include "core/map.h"

/* Vertices are welded if they lie in the same cell of a grid with this many steps to the mesh's radius, and
   their normals are within about 35 degrees. A cell has at most MAX_POINTS_IN_CELL points that later vertices
   can be welded to. */
#define GRID_STEPS 65536.0f
#define MIN_COSINE 0.8f
enum { MAX_POINTS_IN_CELL = 16 };

static uint64_t hash_cell(const mesh *mesh, const vertex *vertex) {
    int32_t cell[3];
    for (size_t axis = 0; axis < 3; axis++) {
        /* The odd offset keeps round numbers away from the borders of cells. */
        const float place = (vertex->position[axis] - mesh->bounds[0][axis]) / mesh->view_radius * GRID_STEPS;
        cell[axis] = place < 8 * GRID_STEPS ? (int32_t)(place + 0.37f) : 0;
    }
    return hash_bytes(0, cell, sizeof cell);
}

static hm_status find_point(const mesh *mesh, map *seen, uint32_t index, welding *welding) {
    vertex *vertices = mesh->vertices.items;
    uint64_t key = hash_cell(mesh, &vertices[index]);
    for (size_t side = 0; side < MAX_POINTS_IN_CELL; side++, key = hash_number(key, side)) {
        vertex *other = map_get(seen, key);
        if (!other) {
            if (!map_put(seen, key, &vertices[index]))
                return FAIL_MEMORY();
            break;
        }
        if (glm_vec3_dot(other->normal, vertices[index].normal) > MIN_COSINE) {
            welding->points[index] = welding->points[other - vertices];
            return HM_OK;
        }
    }
    welding->points[index] = welding->point_count++;
    return HM_OK;
}

/* Sorts the corners by point, with a counting sort. */
static void list_corners(const mesh *mesh, welding *welding) {
    for (size_t i = 0; i < mesh->indices.count; i++)
        welding->starts[welding->points[mesh->indices.items[i]]]++;
    for (size_t point = 0; point < welding->point_count; point++)
        welding->starts[point + 1] += welding->starts[point];
    for (uint32_t i = (uint32_t)mesh->indices.count; i-- > 0;)
        welding->corners[--welding->starts[welding->points[mesh->indices.items[i]]]] = i;
}

hm_status welding_create(const mesh *mesh, welding *out) {
    const host *host = mesh->base.host;
    *out = (welding){.points = host_alloc_raw(host, mesh->vertices.count * sizeof(uint32_t)),
                     .corners = host_alloc_raw(host, mesh->indices.count * sizeof(uint32_t)),
                     .starts = host_alloc(host, (mesh->vertices.count + 1) * sizeof(uint32_t))};
    if (!out->points || !out->corners || !out->starts)
        return FAIL_MEMORY();
    map seen = {.host = host};
    hm_status status = HM_OK;
    for (uint32_t i = 0; status == HM_OK && i < mesh->vertices.count; i++)
        status = find_point(mesh, &seen, i, out);
    map_free(&seen);
    if (status == HM_OK)
        list_corners(mesh, out);
    return status;
}

void welding_free(const host *host, welding *welding) {
    host_free(host, welding->points);
    host_free(host, welding->corners);
    host_free(host, welding->starts);
}

#include "mesh/adjacency.h"

#include "core/map.h"

#include <string.h>

typedef struct pairing {
    const mesh *mesh;
    uint32_t *welded; /* for each vertex, the index of the first vertex that equals it */
    /* Until a half-edge is paired, its entry in `twins` is its link in a list or a queue. */
    uint32_t *twins;
    uint32_t *lists;  /* for each vertex, a list of the half-edges whose lower-numbered end it is */
    uint32_t *queues; /* for each higher-numbered end, the tail of a circular queue of unpaired half-edges */
} pairing;

bool triangle_is_collapsed(const mesh *mesh, uint32_t triangle) {
    for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++)
        if (glm_vec3_eqv(corner_vertex(mesh, corner)->position,
                         corner_vertex(mesh, corner_next(corner))->position))
            return true;
    return false;
}

static uint64_t weld_key(const vertex *vertex, uint32_t uv_set) {
    const float *p = vertex->position, *n = vertex->normal, *uv = vertex_uv(vertex, uv_set);
    float key[] = {p[0], p[1], p[2], n[0], n[1], n[2], uv[0], uv[1]};
    for (size_t i = 0; i < COUNT_OF(key); i++)
        key[i] += 0.0f; /* turns -0 into 0 */
    return hash_bytes(0, key, sizeof key);
}

/* Maps each vertex to the first vertex that equals it. It uses its own hash table of indices, which is a
   quarter of the size of a `map`. That matters with millions of vertices. */
static hm_status weld(const mesh *mesh, uint32_t uv_set, uint32_t *welded) {
    const vertex *vertices = mesh->vertices.items;
    const size_t capacity = 2 * mesh->vertices.count + 1;
    uint32_t *slots = host_alloc(mesh->base.host, capacity * sizeof *slots); /* an index plus 1, or 0 */
    if (!slots)
        return FAIL_MEMORY();
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        const uint64_t key = weld_key(&vertices[i], uv_set);
        size_t at = key % capacity;
        while (slots[at] && weld_key(&vertices[slots[at] - 1], uv_set) != key)
            at = (at + 1) % capacity;
        if (!slots[at])
            slots[at] = i + 1;
        welded[i] = slots[at] - 1;
    }
    host_free(mesh->base.host, slots);
    return HM_OK;
}

static uint32_t start_of(const pairing *pairing, uint32_t edge) {
    return pairing->welded[pairing->mesh->indices.items[edge]];
}

static uint32_t end_of(const pairing *pairing, uint32_t edge) {
    return start_of(pairing, corner_next(edge));
}

static uint32_t lower_end_of(const pairing *pairing, uint32_t edge) {
    return MIN(start_of(pairing, edge), end_of(pairing, edge));
}

static void list_by_lower_end(pairing *pairing) {
    for (uint32_t triangle = (uint32_t)(pairing->mesh->indices.count / 3); triangle-- > 0;) {
        if (triangle_is_collapsed(pairing->mesh, triangle))
            continue;
        for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
            uint32_t *list = &pairing->lists[lower_end_of(pairing, edge)];
            pairing->twins[edge] = *list;
            *list = edge;
        }
    }
}

/* Pairs a half-edge with the oldest unpaired one that runs the opposite way, or else queues it. All the
   half-edges in one queue run the same way. A queue that is left over from an earlier lower end counts as
   empty. */
static void pair_or_queue(pairing *pairing, uint32_t edge) {
    const uint32_t start = start_of(pairing, edge), end = end_of(pairing, edge);
    uint32_t *twins = pairing->twins, *last = &pairing->queues[MAX(start, end)];
    if (*last == NO_CORNER || lower_end_of(pairing, *last) != MIN(start, end)) {
        twins[edge] = *last = edge;
        return;
    }
    const uint32_t first = twins[*last];
    twins[edge] = first;
    if (start_of(pairing, first) == start) {
        twins[*last] = edge;
        *last = edge;
        return;
    }
    if (first == *last)
        *last = NO_CORNER;
    else
        twins[*last] = twins[first];
    twins[first] = edge;
}

static void pair_edges(pairing *pairing) {
    const size_t vertex_count = pairing->mesh->vertices.count, edge_count = pairing->mesh->indices.count;
    uint32_t *twins = pairing->twins;
    memset(twins, 0xFF, edge_count * sizeof *twins); /* NO_CORNER */
    memset(pairing->lists, 0xFF, vertex_count * sizeof *pairing->lists);
    memset(pairing->queues, 0xFF, vertex_count * sizeof *pairing->queues);
    list_by_lower_end(pairing);
    for (size_t lower = 0; lower < vertex_count; lower++) {
        for (uint32_t edge = pairing->lists[lower], next; edge != NO_CORNER; edge = next) {
            next = twins[edge];
            pair_or_queue(pairing, edge);
        }
    }
    for (uint32_t edge = 0; edge < edge_count; edge++)
        if (twins[edge] != NO_CORNER && start_of(pairing, twins[edge]) == start_of(pairing, edge))
            twins[edge] = NO_CORNER; /* it is still in a queue */
}

hm_status adjacency_find_twins(const mesh *mesh, uint32_t uv_set, uint32_t *twins) {
    const host *host = mesh->base.host;
    const size_t size = mesh->vertices.count * sizeof(uint32_t);
    pairing pairing = {.mesh = mesh, .welded = host_alloc_raw(host, size)};
    pairing.twins = twins;
    hm_status status = pairing.welded ? weld(mesh, uv_set, pairing.welded) : FAIL_MEMORY();
    if (status == HM_OK) {
        pairing.lists = host_alloc_raw(host, size);
        pairing.queues = host_alloc_raw(host, size);
        if (pairing.lists && pairing.queues)
            pair_edges(&pairing);
        else
            status = FAIL_MEMORY();
    }
    host_free(host, pairing.welded);
    host_free(host, pairing.lists);
    host_free(host, pairing.queues);
    return status;
}

#include "mesh/tangents.h"

#include "core/map.h"

/* Returns the vertex `step` corners further round the triangle that `corner` is in. */
static vertex *vertex_at(const mesh *mesh, size_t corner, size_t step) {
    return &mesh->vertices.items[mesh->indices.items[corner / 3 * 3 + (corner + step) % 3]];
}

static void edges_at(const mesh *mesh, size_t corner, vec3 edges[2]) {
    for (size_t i = 0; i < 2; i++)
        glm_vec3_sub(vertex_at(mesh, corner, i + 1)->position, vertex_at(mesh, corner, 0)->position,
                     edges[i]);
}

/* Normalises a vector. cglm's function gives zero for any vector shorter than epsilon, as in a model in
   kilometres. */
static void normalize(vec3 vector) {
    float length = glm_vec3_norm(vector);
    glm_vec3_scale(vector, length > FLT_MIN ? 1 / length : 0, vector);
}

static float angle_between(vec3 a, vec3 b) {
    return acosf(glm_clamp(glm_vec3_dot(a, b), -1, 1));
}

void mesh_generate_normals(mesh *mesh) {
    for (size_t corner = 0; corner < mesh->indices.count; corner++) {
        vec3 edges[2], normal;
        edges_at(mesh, corner, edges);
        normalize(edges[0]);
        normalize(edges[1]);
        glm_vec3_cross(edges[0], edges[1], normal);
        normalize(normal);
        glm_vec3_muladds(normal, angle_between(edges[0], edges[1]), vertex_at(mesh, corner, 0)->normal);
    }
    for (size_t i = 0; i < mesh->vertices.count; i++)
        normalize(mesh->vertices.items[i].normal);
}

/* Makes `vector` a unit vector in the plane of `normal`, or zero. */
static void project_onto_plane(vec3 normal, vec3 vector) {
    vec3 unit;
    glm_vec3_copy(normal, unit);
    normalize(unit);
    glm_vec3_muladds(unit, -glm_vec3_dot(unit, vector), vector);
    normalize(vector);
}

/* Computes one corner's share of a tangent: the direction in which u grows, scaled by the corner's angle.
   Returns the handedness, or 0 if the triangle has no area in the texture. */
static float corner_tangent(const mesh *mesh, size_t corner, vec3 tangent) {
    vertex *here = vertex_at(mesh, corner, 0);
    vec3 edges[2];
    vec2 steps[2];
    edges_at(mesh, corner, edges);
    for (size_t i = 0; i < 2; i++)
        glm_vec2_sub(vertex_at(mesh, corner, i + 1)->uv, here->uv, steps[i]);
    float winding = glm_signf(glm_vec2_cross(steps[0], steps[1]));
    glm_vec3_scale(edges[0], winding * steps[1][1], tangent);
    glm_vec3_muladds(edges[1], -winding * steps[0][1], tangent);
    project_onto_plane(here->normal, tangent);
    project_onto_plane(here->normal, edges[0]);
    project_onto_plane(here->normal, edges[1]);
    glm_vec3_scale(tangent, angle_between(edges[0], edges[1]), tangent);
    return -winding; /* v runs down the image */
}

/* Gives each vertex the handedness of its triangles, and duplicates a vertex where they disagree. */
static hm_status split_mirror_seams(mesh *mesh) {
    const host *host = mesh->base.host;
    uint32_t *duplicates = host_alloc(host, mesh->vertices.count * sizeof *duplicates);
    bool ok = duplicates != NULL;
    for (size_t corner = 0; ok && corner < mesh->indices.count; corner++) {
        vec3 unused;
        float side = corner_tangent(mesh, corner, unused);
        uint32_t *index = &mesh->indices.items[corner];
        vertex duplicate = mesh->vertices.items[*index];
        if (duplicate.tangent[3] == 0) {
            mesh->vertices.items[*index].tangent[3] = side;
        } else if (duplicate.tangent[3] == -side) {
            duplicate.tangent[3] = side;
            if (!duplicates[*index] && (ok = ARRAY_PUSH(host, mesh->vertices, duplicate)))
                duplicates[*index] = (uint32_t)mesh->vertices.count - 1;
            *index = duplicates[*index];
        }
    }
    host_free(host, duplicates);
    return ok ? HM_OK : FAIL_MEMORY();
}

/* Returns a key that is equal for vertices that should share a tangent, however the mesh is indexed. */
static uint64_t group_of(const vertex *vertex) {
    const float *p = vertex->position, *n = vertex->normal;
    float key[] = {p[0], p[1], p[2], n[0], n[1], n[2], vertex->uv[0], vertex->uv[1], vertex->tangent[3]};
    for (size_t i = 0; i < COUNT_OF(key); i++)
        key[i] += 0.0f; /* turns -0 into 0 */
    return hash_bytes(0, key, sizeof key);
}

/* Finds the leader of each vertex, which is the last of its group. A table of indices is a quarter of the
 * size of a `map`, which matters with millions of vertices. */
static hm_status find_leaders(const mesh *mesh, uint32_t *leaders) {
    const vertex *vertices = mesh->vertices.items;
    const size_t capacity = 2 * mesh->vertices.count + 1;
    uint32_t *slots = host_alloc(mesh->base.host, capacity * sizeof *slots); /* an index plus 1, or 0 */
    if (!slots)
        return FAIL_MEMORY();
    for (size_t i = mesh->vertices.count; i-- > 0;) {
        const uint64_t group = group_of(&vertices[i]);
        size_t at = group % capacity;
        while (slots[at] && group_of(&vertices[slots[at] - 1]) != group)
            at = (at + 1) % capacity;
        if (!slots[at])
            slots[at] = (uint32_t)i + 1;
        leaders[i] = slots[at] - 1;
    }
    host_free(mesh->base.host, slots);
    return HM_OK;
}

static void accumulate_tangents(mesh *mesh, const uint32_t *leaders) {
    for (size_t corner = 0; corner < mesh->indices.count; corner++) {
        vertex *leader = &mesh->vertices.items[leaders[mesh->indices.items[corner]]];
        vec3 tangent;
        corner_tangent(mesh, corner, tangent);
        glm_vec3_add(leader->tangent, tangent, leader->tangent);
    }
    /* A leader is the last of its group, so the others read it before it is finished. */
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        vertex *each = &mesh->vertices.items[i], *leader = &mesh->vertices.items[leaders[i]];
        glm_vec3_copy(leader->tangent, each->tangent);
        if (glm_vec3_norm2(each->tangent) == 0)
            each->tangent[fabsf(each->normal[0]) < fabsf(each->normal[2]) ? 0 : 2] = 1;
        project_onto_plane(each->normal, each->tangent);
        each->tangent[3] = each->tangent[3] < 0 ? -1 : 1;
    }
}

hm_status mesh_generate_tangents(mesh *mesh) {
    TRY(split_mirror_seams(mesh));
    uint32_t *leaders = host_alloc(mesh->base.host, mesh->vertices.count * sizeof *leaders);
    hm_status status = leaders ? find_leaders(mesh, leaders) : FAIL_MEMORY();
    if (status == HM_OK)
        accumulate_tangents(mesh, leaders);
    host_free(mesh->base.host, leaders);
    return status;
}

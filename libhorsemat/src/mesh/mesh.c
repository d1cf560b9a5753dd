#include "mesh/mesh.h"

#include "core/map.h"
#include "mesh/tangents.h"

#include <string.h>

#define ATTRIBUTE(member) \
    { "a_" #member, sizeof((vertex *)0)->member / sizeof(float), offsetof(vertex, member) }

const struct vertex_attribute VERTEX_ATTRIBUTES[VERTEX_ATTRIBUTE_COUNT] = {
    ATTRIBUTE(position), ATTRIBUTE(normal), ATTRIBUTE(tangent),
    ATTRIBUTE(uv),       ATTRIBUTE(uv1),    ATTRIBUTE(color)};

static void finalize(void *self) {
    mesh *mesh = self;
    host_free(mesh->base.host, mesh->vertices.items);
    host_free(mesh->base.host, mesh->indices.items);
    object_release(mesh->with_uv1_tangents);
    host_free(mesh->base.host, mesh->occlusion.items);
}

mesh *mesh_create(const host *host) {
    return object_create(host, sizeof(mesh), finalize);
}

static void measure_area_and_normal(mesh *mesh) {
    double sum[3] = {0}, doubled_area = 0;
    for (size_t i = 0; i + 2 < mesh->indices.count; i += 3) {
        vec3 edges[2], normal;
        for (size_t e = 0; e < 2; e++)
            glm_vec3_sub(mesh->vertices.items[mesh->indices.items[i + e + 1]].position,
                         mesh->vertices.items[mesh->indices.items[i]].position, edges[e]);
        glm_vec3_cross(edges[0], edges[1], normal);
        doubled_area += (double)glm_vec3_norm(normal);
        for (size_t c = 0; c < 3; c++)
            sum[c] += (double)normal[c];
    }
    mesh->area = (float)(doubled_area / 2);
    for (size_t c = 0; c < 3; c++)
        mesh->mean_normal[c] = doubled_area > 0 ? (float)(sum[c] / doubled_area) : 0;
}

void mesh_measure(mesh *mesh) {
    mesh->hash = hash_bytes(hash_bytes(0, mesh->vertices.items, mesh->vertices.count * sizeof(vertex)),
                            mesh->indices.items, mesh->indices.count * sizeof(uint32_t));
    glm_aabb_invalidate(mesh->bounds);
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        glm_vec3_minv(mesh->bounds[0], mesh->vertices.items[i].position, mesh->bounds[0]);
        glm_vec3_maxv(mesh->bounds[1], mesh->vertices.items[i].position, mesh->bounds[1]);
    }
    vec3 center;
    glm_aabb_center(mesh->bounds, center);
    for (size_t i = 0; i < mesh->vertices.count; i++)
        mesh->view_radius =
            fmaxf(mesh->view_radius, glm_vec3_distance(center, mesh->vertices.items[i].position));
    measure_area_and_normal(mesh);
}

static void transform_moment(const float (*matrix)[4], const float given[4], float out[4]) {
    vec3 transformed;
    glm_mat4_mulv3((vec4 *)matrix, (float *)given, 0, transformed);
    const float squared = glm_vec3_norm2(transformed);
    glm_vec3_scale(transformed, glm_vec3_norm((float *)given) / sqrtf(MAX(squared, 1e-30f)), out);
    out[3] = given[3];
}

vertex_occlusion mesh_occlusion_at(const mesh *mesh, size_t index, const float (*transform)[4]) {
    vertex_occlusion transformed = {0};
    if (mesh->occlusion.count) {
        transform_moment(transform, mesh->occlusion.items[index].hidden, transformed.hidden);
        transform_moment(transform, mesh->occlusion.items[index].walls, transformed.walls);
    }
    return transformed;
}

static hm_status copy_attribute(mesh *mesh, const char *name, const float *values, size_t offset,
                                size_t count) {
    for (size_t i = 0; values && i < mesh->vertices.count; i++, values += count) {
        for (size_t c = 0; c < count; c++)
            if (!isfinite(values[c]))
                return FAIL(HM_ERROR_INVALID_ARGUMENT, "the mesh's %s are not finite at vertex %zu", name, i);
        memcpy((char *)&mesh->vertices.items[i] + offset, values, count * sizeof *values);
    }
    return HM_OK;
}

static hm_status fill(mesh *mesh, const hm_mesh_desc *desc, size_t index_count) {
    const host *host = mesh->base.host;
    if (!ARRAY_RESERVE(host, mesh->vertices, desc->vertex_count) ||
        !ARRAY_RESERVE(host, mesh->indices, index_count))
        return FAIL_MEMORY();
    for (uint32_t i = 0; i < desc->vertex_count; i++)
        mesh->vertices.items[mesh->vertices.count++] = (vertex){.color = {1, 1, 1, 1}};
    for (uint32_t i = 0; i < index_count; i++) {
        uint32_t index = desc->indices ? desc->indices[i] : i;
        if (index >= desc->vertex_count)
            return FAIL(HM_ERROR_INVALID_ARGUMENT, "the mesh has %u vertices, but an index of %u",
                        desc->vertex_count, index);
        mesh->indices.items[mesh->indices.count++] = index;
    }
    TRY(copy_attribute(mesh, "positions", desc->positions, offsetof(vertex, position), 3));
    TRY(copy_attribute(mesh, "normals", desc->normals, offsetof(vertex, normal), 3));
    TRY(copy_attribute(mesh, "tangents", desc->tangents, offsetof(vertex, tangent), 4));
    TRY(copy_attribute(mesh, "uvs", desc->uvs, offsetof(vertex, uv), 2));
    TRY(copy_attribute(mesh, "second uvs", desc->uvs1 ? desc->uvs1 : desc->uvs, offsetof(vertex, uv1), 2));
    TRY(copy_attribute(mesh, "colors", desc->colors, offsetof(vertex, color), 4));
    if (!desc->normals)
        mesh_generate_normals(mesh);
    mesh_measure(mesh);
    mesh->needs_uv1_tangents = !desc->tangents && desc->uvs1;
    return desc->tangents ? HM_OK : mesh_generate_tangents(mesh, 0);
}

hm_status mesh_from_arrays(const host *host, const hm_mesh_desc *desc, mesh **out) {
    size_t index_count = desc->indices ? desc->index_count : desc->vertex_count;
    if (index_count == 0 || index_count % 3 != 0)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a mesh needs whole triangles, but has %zu corners",
                    index_count);
    if (desc->vertex_count > MESH_MAX_VERTICES || index_count / 6 > MESH_MAX_VERTICES)
        return FAIL(HM_ERROR_LIMIT, "a mesh may have at most %d vertices, and twice as many triangles",
                    MESH_MAX_VERTICES);
    mesh *mesh = mesh_create(host);
    hm_status status = mesh ? fill(mesh, desc, index_count) : FAIL_MEMORY();
    if (status == HM_OK)
        *out = mesh;
    else
        object_release(mesh);
    return status;
}

static hm_status copy_with_uv1_tangents(const mesh *from, mesh *copy) {
    const host *host = from->base.host;
    if (!ARRAY_RESERVE(host, copy->vertices, from->vertices.count) ||
        !ARRAY_RESERVE(host, copy->indices, from->indices.count))
        return FAIL_MEMORY();
    copy->vertices.count = from->vertices.count;
    copy->indices.count = from->indices.count;
    memcpy(copy->indices.items, from->indices.items, from->indices.count * sizeof *from->indices.items);
    for (size_t i = 0; i < from->vertices.count; i++) {
        copy->vertices.items[i] = from->vertices.items[i];
        memset(copy->vertices.items[i].tangent, 0, sizeof copy->vertices.items[i].tangent);
    }
    TRY(mesh_generate_tangents(copy, 1));
    mesh_measure(copy); /* last, so that the hash covers the tangents and differs from the original's */
    return HM_OK;
}

hm_status mesh_for_normal_map(mesh *mesh, uint32_t uv_set, struct mesh **out) {
    const bool needs_copy = uv_set == 1 && mesh->needs_uv1_tangents;
    if (needs_copy && !mesh->with_uv1_tangents) {
        struct mesh *copy = mesh_create(mesh->base.host);
        const hm_status status = copy ? copy_with_uv1_tangents(mesh, copy) : FAIL_MEMORY();
        if (status != HM_OK) {
            object_release(copy);
            return status;
        }
        mesh->with_uv1_tangents = copy;
    }
    *out = needs_copy ? mesh->with_uv1_tangents : mesh;
    return HM_OK;
}

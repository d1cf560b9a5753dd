#include "mesh/tangents.h"

#include "mesh/adjacency.h"

#include <string.h>

/* Gives the two edges that leave a corner. */
static void edges_at(const mesh *mesh, uint32_t corner, vec3 edges[2]) {
    float *here = corner_vertex(mesh, corner)->position;
    glm_vec3_sub(corner_vertex(mesh, corner_next(corner))->position, here, edges[0]);
    glm_vec3_sub(corner_vertex(mesh, corner_previous(corner))->position, here, edges[1]);
}

/* Normalises a vector. cglm's own function returns zero for any vector shorter than epsilon, which happens in
   a model that is measured in kilometres. */
static void normalize(vec3 vector) {
    float length = glm_vec3_norm(vector);
    glm_vec3_scale(vector, length > FLT_MIN ? 1 / length : 0, vector);
}

static float angle_between(vec3 a, vec3 b) {
    return acosf(glm_clamp(glm_vec3_dot(a, b), -1, 1));
}

void mesh_generate_normals(mesh *mesh) {
    for (uint32_t corner = 0; corner < mesh->indices.count; corner++) {
        vec3 edges[2], normal;
        edges_at(mesh, corner, edges);
        normalize(edges[0]);
        normalize(edges[1]);
        glm_vec3_cross(edges[0], edges[1], normal);
        normalize(normal);
        glm_vec3_muladds(normal, angle_between(edges[0], edges[1]), corner_vertex(mesh, corner)->normal);
    }
    for (size_t i = 0; i < mesh->vertices.count; i++)
        normalize(mesh->vertices.items[i].normal);
}

/* Projects `vector` onto the plane of a unit normal, and normalises it. The result may be zero. */
static void project_onto_plane(vec3 normal, vec3 vector) {
    glm_vec3_muladds(normal, -glm_vec3_dot(normal, vector), vector);
    normalize(vector);
}

typedef struct triangle_state {
    /* A triangle with no area in UV space has no tangent. Its handedness is 0 until a fan reaches it, and
       then becomes that fan's. */
    int8_t handedness;
    bool has_tangent;
    bool is_taken[3]; /* whether each corner is in a fan */
} triangle_state;

typedef struct generator {
    mesh *mesh;
    uint32_t uv_set;
    uint32_t *twins;
    triangle_state *triangles;
    uint32_t *copies;    /* for each original vertex, the index of its latest copy, or 0 */
    ARRAY(uint32_t) fan; /* the corners of the current fan */
} generator;

/* Computes the direction in which u increases across a triangle. Returns the handedness, or 0 if the triangle
   has no tangent. */
static int triangle_tangent(const generator *generator, uint32_t triangle, vec3 tangent) {
    const mesh *mesh = generator->mesh;
    const float *origin = vertex_uv(corner_vertex(mesh, 3 * triangle), generator->uv_set);
    vec3 edges[2];
    vec2 steps[2];
    edges_at(mesh, 3 * triangle, edges);
    for (uint32_t i = 0; i < 2; i++) {
        const float *uv = vertex_uv(corner_vertex(mesh, 3 * triangle + i + 1), generator->uv_set);
        glm_vec2_copy((vec2){uv[0] - origin[0], uv[1] - origin[1]}, steps[i]);
    }
    const float winding = glm_signf(glm_vec2_cross(steps[0], steps[1]));
    glm_vec3_scale(edges[0], winding * steps[1][1], tangent);
    glm_vec3_muladds(edges[1], -winding * steps[0][1], tangent);
    return glm_vec3_norm2(tangent) > 0 ? -(int)winding : 0; /* v runs down the image */
}

static void classify_triangles(generator *generator) {
    for (uint32_t i = 0; i < generator->mesh->indices.count / 3; i++) {
        vec3 tangent;
        int side = triangle_is_collapsed(generator->mesh, i) ? 0 : triangle_tangent(generator, i, tangent);
        generator->triangles[i] = (triangle_state){.handedness = (int8_t)side, .has_tangent = side != 0};
    }
}

/* Adds a corner to a fan with this handedness. Returns false if it is already in a fan, or has the opposite
   handedness. */
static bool take_corner(generator *generator, uint32_t corner, int8_t handedness) {
    triangle_state *triangle = &generator->triangles[corner / 3];
    if (triangle->is_taken[corner % 3] || triangle->handedness == -handedness)
        return false;
    triangle->handedness = handedness;
    triangle->is_taken[corner % 3] = true;
    return true;
}

/* Returns the corner at the same vertex in the next triangle around that vertex, or NO_CORNER. */
static uint32_t next_around_vertex(const uint32_t *twins, uint32_t corner, bool is_clockwise) {
    const uint32_t twin = twins[is_clockwise ? corner : corner_previous(corner)];
    return is_clockwise && twin != NO_CORNER ? corner_next(twin) : twin;
}

/* Collects the fan around a corner that has just been taken. Returns false when memory runs out. */
static bool gather_fan(generator *generator, uint32_t first, int8_t handedness) {
    const host *host = generator->mesh->base.host;
    generator->fan.count = 0;
    if (!ARRAY_PUSH(host, generator->fan, first))
        return false;
    for (int is_clockwise = 0; is_clockwise < 2; is_clockwise++) {
        uint32_t corner = next_around_vertex(generator->twins, first, is_clockwise);
        while (corner != NO_CORNER && take_corner(generator, corner, handedness)) {
            if (!ARRAY_PUSH(host, generator->fan, corner))
                return false;
            corner = next_around_vertex(generator->twins, corner, is_clockwise);
        }
    }
    return true;
}

static void unit_normal(vertex *vertex, vec3 normal) {
    glm_vec3_copy(vertex->normal, normal);
    normalize(normal);
}

/* Normalises a sum of tangents. If the sum is zero, it picks an arbitrary direction in the surface. */
static void finish_tangent(vec3 normal, vec3 tangent) {
    if (glm_vec3_norm2(tangent) == 0)
        tangent[fabsf(normal[0]) < fabsf(normal[2]) ? 0 : 2] = 1;
    project_onto_plane(normal, tangent);
}

/* Averages the tangents of the fan's triangles in the plane of the vertex's normal, weighted by their corner
   angles. */
static void average_fan(const generator *generator, vec3 average) {
    vec3 normal;
    unit_normal(corner_vertex(generator->mesh, generator->fan.items[0]), normal);
    glm_vec3_zero(average);
    for (size_t i = 0; i < generator->fan.count; i++) {
        const uint32_t corner = generator->fan.items[i];
        if (!generator->triangles[corner / 3].has_tangent)
            continue;
        vec3 tangent, edges[2];
        triangle_tangent(generator, corner / 3, tangent);
        edges_at(generator->mesh, corner, edges);
        project_onto_plane(normal, tangent);
        project_onto_plane(normal, edges[0]);
        project_onto_plane(normal, edges[1]);
        glm_vec3_muladds(tangent, angle_between(edges[0], edges[1]), average);
    }
    finish_tangent(normal, average);
}

static bool has_tangent(vertex *vertex, float tangent[4]) {
    return glm_vec3_eqv(vertex->tangent, tangent) && vertex->tangent[3] == tangent[3];
}

/* Sets a corner's tangent. If its vertex already has a different one, the vertex is split. Returns false when
   memory runs out. */
static bool set_tangent(generator *generator, uint32_t corner, float tangent[4]) {
    mesh *mesh = generator->mesh;
    uint32_t *index = &mesh->indices.items[corner], *copy = &generator->copies[*index];
    vertex *given = &mesh->vertices.items[*index];
    if (given->tangent[3] == 0 || has_tangent(given, tangent)) {
        memcpy(given->tangent, tangent, sizeof given->tangent);
        return true;
    }
    if (!*copy || !has_tangent(&mesh->vertices.items[*copy], tangent)) {
        vertex split = *given;
        memcpy(split.tangent, tangent, sizeof split.tangent);
        if (!ARRAY_PUSH(mesh->base.host, mesh->vertices, split))
            return false;
        *copy = (uint32_t)mesh->vertices.count - 1;
    }
    *index = *copy;
    return true;
}

static hm_status set_tangents_of_fans(generator *generator) {
    for (uint32_t corner = 0; corner < generator->mesh->indices.count; corner++) {
        const triangle_state triangle = generator->triangles[corner / 3];
        if (!triangle.has_tangent || !take_corner(generator, corner, triangle.handedness))
            continue;
        if (!gather_fan(generator, corner, triangle.handedness))
            return FAIL_MEMORY();
        float tangent[4] = {[3] = triangle.handedness};
        average_fan(generator, tangent);
        for (size_t i = 0; i < generator->fan.count; i++)
            if (!set_tangent(generator, generator->fan.items[i], tangent))
                return FAIL_MEMORY();
    }
    return HM_OK;
}

/* Gives an arbitrary tangent to each vertex that is in no fan, as in a mesh without UVs. */
static void set_remaining_tangents(mesh *mesh) {
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        vertex *each = &mesh->vertices.items[i];
        if (each->tangent[3] != 0)
            continue;
        vec3 normal;
        unit_normal(each, normal);
        finish_tangent(normal, each->tangent);
        each->tangent[3] = 1;
    }
}

static hm_status generate(generator *generator) {
    mesh *mesh = generator->mesh;
    const host *host = mesh->base.host;
    generator->twins = host_alloc_raw(host, mesh->indices.count * sizeof *generator->twins);
    if (!generator->twins)
        return FAIL_MEMORY();
    TRY(adjacency_find_twins(mesh, generator->uv_set, generator->twins));
    generator->triangles = host_alloc_raw(host, mesh->indices.count / 3 * sizeof *generator->triangles);
    generator->copies = host_alloc(host, mesh->vertices.count * sizeof *generator->copies);
    if (!generator->triangles || !generator->copies)
        return FAIL_MEMORY();
    classify_triangles(generator);
    TRY(set_tangents_of_fans(generator));
    set_remaining_tangents(mesh);
    return HM_OK;
}

hm_status mesh_generate_tangents(mesh *mesh, uint32_t uv_set) {
    const host *host = mesh->base.host;
    generator generator = {.mesh = mesh, .uv_set = uv_set};
    const hm_status status = generate(&generator);
    host_free(host, generator.twins);
    host_free(host, generator.triangles);
    host_free(host, generator.copies);
    host_free(host, generator.fan.items);
    return status;
}

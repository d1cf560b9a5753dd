#include "mesh/shapes.h"

typedef struct builder {
    mesh *mesh;
    uint32_t segments; /* in a full circle */
    bool failed;
} builder;

/* Fills in the vertex at (s, t), which both run over 0..1: s to the right and t down, seen from outside. */
typedef void surface_function(const void *settings, float s, float t, vertex *out);

static void add_triangle(builder *builder, uint32_t a, uint32_t b, uint32_t c) {
    mesh *mesh = builder->mesh;
    const uint32_t corners[] = {a, b, c};
    for (size_t i = 0; i < 3; i++) {
        vertex *items = mesh->vertices.items;
        if (glm_vec3_distance2(items[corners[i]].position, items[corners[(i + 1) % 3]].position) < 1e-12f)
            return; /* collapsed, at a pole */
    }
    for (size_t i = 0; i < 3; i++)
        builder->failed |= !ARRAY_PUSH(mesh->base.host, mesh->indices, corners[i]);
}

static void add_patch(builder *builder, surface_function *surface, const void *settings, uint32_t columns,
                      uint32_t rows) {
    mesh *mesh = builder->mesh;
    uint32_t first = (uint32_t)mesh->vertices.count;
    for (uint32_t row = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++) {
            vertex point = {.tangent[3] = 1, .color = {1, 1, 1, 1}};
            surface(settings, (float)column / (float)columns, (float)row / (float)rows, &point);
            glm_vec2_copy(point.uv, point.uv1);
            builder->failed |= !ARRAY_PUSH(mesh->base.host, mesh->vertices, point);
        }
    }
    for (uint32_t cell = 0; cell < rows * columns && !builder->failed; cell++) {
        uint32_t top = first + cell + cell / columns, bottom = top + columns + 1;
        add_triangle(builder, top, bottom, bottom + 1);
        add_triangle(builder, top, bottom + 1, top + 1);
    }
}

/* How far, in radians, the sphere's poles are slid toward its back. */
#define POLE_SLIDE 0.55f

/* A globe whose surface is slid away from +Z, most of all at right angles to it. A tiling texture still has
   no seam anywhere, and from the front or from above it shows no pole to pinch at. */
static void sphere_point(float s, float t, vec3 point) {
    float around = 2 * GLM_PIf * (fmodf(s, 1) - 0.5f), down = GLM_PIf * t, ring = t < 1 ? sinf(down) : 0;
    vec2 side = {ring * sinf(around), cosf(down)};
    float angle = atan2f(glm_vec2_norm(side), ring * cosf(around));
    angle += POLE_SLIDE * sinf(angle);
    glm_vec2_scale(side, sinf(angle) / fmaxf(glm_vec2_norm(side), FLT_MIN), side);
    glm_vec3_copy((vec3){side[0], side[1], cosf(angle)}, point);
}

/* Seen from +Z, it shows most of a texture once, upright and with square texels. */
static void sphere_surface(const void *settings, float s, float t, vertex *out) {
    (void)settings;
    sphere_point(s, t, out->position);
    glm_vec3_copy(out->position, out->normal);
    vec3 before, after;
    sphere_point(s + 0.998f, glm_clamp(t, 0.01f, 0.99f), before);
    sphere_point(s + 0.002f, glm_clamp(t, 0.01f, 0.99f), after);
    glm_vec3_sub(after, before, out->tangent);
    glm_vec3_muladds(out->normal, -glm_vec3_dot(out->normal, out->tangent), out->tangent);
    glm_vec3_normalize(out->tangent);
    glm_vec2_copy((vec2){3 * s - 1, 1.5f * t - 0.25f}, out->uv);
}

typedef struct face {
    vec3 normal, right;
    float distance;
} face;

static void face_surface(const void *settings, float s, float t, vertex *out) {
    face face = *(const struct face *)settings;
    vec3 up;
    glm_vec3_cross(face.normal, face.right, up);
    glm_vec3_scale(face.normal, face.distance, out->position);
    glm_vec3_muladds(face.right, 2 * s - 1, out->position);
    glm_vec3_muladds(up, 1 - 2 * t, out->position);
    glm_vec3_copy(face.normal, out->normal);
    glm_vec3_copy(face.right, out->tangent);
    glm_vec2_copy((vec2){s, t}, out->uv);
}

static void build_sphere(builder *builder) {
    add_patch(builder, sphere_surface, NULL, builder->segments, builder->segments / 2);
}

static void build_plane(builder *builder) {
    add_patch(builder, face_surface, &(face){{0, 0, 1}, {1, 0, 0}, 0}, 1, 1);
}

static void build_cube(builder *builder) {
    static const face FACES[] = {
        {{0, 0, 1}, {1, 0, 0}, 1},  {{1, 0, 0}, {0, 0, -1}, 1}, {{0, 0, -1}, {-1, 0, 0}, 1},
        {{-1, 0, 0}, {0, 0, 1}, 1}, {{0, 1, 0}, {1, 0, 0}, 1},  {{0, -1, 0}, {1, 0, 0}, 1},
    };
    for (size_t i = 0; i < COUNT_OF(FACES); i++)
        add_patch(builder, face_surface, &FACES[i], 1, 1);
}

static const struct {
    void (*build)(builder *builder);
    float view_direction[3], view_radius, length_per_uv;
} SHAPES[SHAPE_COUNT] = {
    [HM_SHAPE_SPHERE] = {build_sphere, {0, 0, 1}, 1, 2 * GLM_PIf / 3 * (1 + POLE_SLIDE)},
    [HM_SHAPE_PLANE] = {build_plane, {0, 0, 1}, 1, 2},
    [HM_SHAPE_CUBE] = {build_cube, {0.52f, 0.42f, 0.74f}, 1.7f, 2},
};

uint32_t shape_detail_for(uint32_t pixels) {
    return (uint32_t)(pixels > 400) + (uint32_t)(pixels > 1600);
}

hm_status shape_create(const host *host, hm_shape shape, uint32_t detail, mesh **out) {
    builder builder = {.mesh = mesh_create(host), .segments = 64U << detail};
    if (builder.mesh)
        SHAPES[shape].build(&builder);
    if (!builder.mesh || builder.failed) {
        object_release(builder.mesh);
        return FAIL_MEMORY();
    }
    mesh_measure(builder.mesh);
    glm_vec3_normalize_to((float *)SHAPES[shape].view_direction, builder.mesh->view_direction);
    builder.mesh->view_radius = SHAPES[shape].view_radius;
    builder.mesh->length_per_uv = SHAPES[shape].length_per_uv;
    *out = builder.mesh;
    return HM_OK;
}

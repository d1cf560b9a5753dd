#include "mesh/shapes.h"

#include "core/trig.h"
#include "mesh/tangents.h"

typedef struct builder {
    mesh *mesh;
    uint32_t segments; /* the number of segments in a full circle */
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

/* The sphere's poles are moved toward its back by this many radians. */
#define POLE_SHIFT 0.55f

/* Computes a point on a UV sphere whose surface is shifted away from +Z, most strongly at right angles to +Z.
   A tiling texture still has no seam, and the pinched poles are not visible from the front or from above. */
static void sphere_point(float s, float t, vec3 point) {
    float around = 2 * GLM_PIf * (fmodf(s, 1) - 0.5f), down = GLM_PIf * t, ring = t < 1 ? trig_sin(down) : 0;
    vec2 side = {ring * trig_sin(around), trig_cos(down)};
    float angle = trig_atan2(glm_vec2_norm(side), ring * trig_cos(around));
    angle += POLE_SHIFT * trig_sin(angle);
    glm_vec2_scale(side, trig_sin(angle) / fmaxf(glm_vec2_norm(side), FLT_MIN), side);
    glm_vec3_copy((vec3){side[0], side[1], trig_cos(angle)}, point);
}

/* Fills in a vertex of the sphere. Seen from +Z, it shows most of a texture once, upright and with square
   texels. */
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

/* Describes one segment of a profile that is revolved about Y. Profiles are (radius, height), and run down
   the outside. */
typedef struct lathe_segment {
    vec2 from,
        /* The ends of a straight segment. For an arc, `from` is the centre, and `to` holds the first and last
           angle from +Y. */
        to;
    float arc_radius;   /* the arc's radius; 0 for a straight segment */
    float repeats;      /* how often a texture repeats around the axis; 0 for a planar mapping from above */
    float v_from, v_to; /* for a planar mapping, these are distances from the texture's centre */
    bool is_tilted;     /* it is tilted toward the camera, like the shader ball's head */
} lathe_segment;

static void tilt(vec3 vector) {
    glm_vec3_rotate(vector, 1.05f, GLM_XUP);
    glm_vec3_rotate(vector, 0.42f, GLM_YUP);
}

static void lathe_surface(const void *settings, float s, float t, vertex *out) {
    lathe_segment segment = *(const struct lathe_segment *)settings;
    vec2 point, normal = {segment.from[1] - segment.to[1], segment.to[0] - segment.from[0]};
    glm_vec2_lerp(segment.from, segment.to, t, point);
    glm_vec2_normalize(normal);
    if (segment.arc_radius > 0) {
        float angle = glm_lerp(segment.to[0], segment.to[1], t),
              outward = glm_signf(segment.to[1] - segment.to[0]);
        glm_vec2_copy((vec2){segment.from[0] + segment.arc_radius * trig_sin(angle),
                             segment.from[1] + segment.arc_radius * trig_cos(angle)},
                      point);
        glm_vec2_copy((vec2){outward * trig_sin(angle), outward * trig_cos(angle)}, normal);
    }
    float around = 2 * GLM_PIf * (fmodf(s, 1) - 0.5f), x = trig_sin(around), z = trig_cos(around);
    float v = glm_lerp(segment.v_from, segment.v_to, t);
    glm_vec3_copy((vec3){point[0] * x, point[1], point[0] * z}, out->position);
    glm_vec3_copy((vec3){normal[0] * x, normal[1], normal[0] * z}, out->normal);
    glm_vec2_copy(segment.repeats > 0 ? (vec2){segment.repeats * (s - 0.5f) + 0.5f, v}
                                      : (vec2){0.5f + v * x, 0.5f + v * z},
                  out->uv);
    out->tangent[3] = 0; /* left to mesh_generate_tangents */
    if (segment.is_tilted) {
        tilt(out->position);
        tilt(out->normal);
        out->position[1] += 0.17f;
    }
}

static void add_lathe(builder *builder, const lathe_segment *profile, size_t count) {
    for (const lathe_segment *each = profile; each < profile + count; each++) {
        float turns = each->arc_radius > 0
                          ? fabsf(each->to[1] - each->to[0]) / (2 * GLM_PIf) * sqrtf(each->arc_radius)
                          : 0;
        add_patch(builder, lathe_surface, each, builder->segments,
                  2 + (uint32_t)(turns * (float)builder->segments));
    }
    builder->failed = builder->failed || mesh_generate_tangents(builder->mesh, 0) != HM_OK;
}

static void build_cylinder(builder *builder) {
    static const lathe_segment PROFILE[] = {
        {{0, 1}, {1, 1}, .v_to = 0.5f},
        {{1, 1}, {1, -1}, .repeats = 3, .v_to = 1},
        {{1, -1}, {0, -1}, .v_from = 0.5f},
    };
    add_lathe(builder, PROFILE, COUNT_OF(PROFILE));
}

static void build_torus(builder *builder) {
    add_lathe(builder,
              &(lathe_segment){{0.68f, 0}, {-GLM_PI_2f, 3 * GLM_PI_2f}, 0.32f, .repeats = 2, .v_to = 1}, 1);
}

/* Builds the shader ball. A plain sphere shows little more than a material's colour, so this shape adds
   features that tell materials apart: a bead in a hollow, a thin lip, a groove, and a flat foot with a
   rounded edge. */
static void build_shader_ball(builder *builder) {
    static const lathe_segment PROFILE[] = {
        {{0, 0.36f}, {0, 1.1f}, 0.4f, .v_to = 0.17f, .is_tilted = true}, /* bead */
        {{0.35648f, 0.54144f},
         {0.47f, 0.54144f},
         .v_from = 0.17f,
         .v_to = 0.214f,
         .is_tilted = true}, /* hollow */
        {{0.47f, 0.54144f}, {0.47f, 0.62801f}, .v_from = 0.214f, .v_to = 0.247f, .is_tilted = true},
        {{0.5f, 0.62801f},
         {-GLM_PI_2f, 0.67241f},
         0.03f,
         .v_from = 0.247f,
         .v_to = 0.273f,
         .is_tilted = true}, /* lip */
        {{0, 0}, {0.67241f, 1.3f}, 0.83274f, .v_from = 0.273f, .v_to = 0.474f, .is_tilted = true},
        {{0.80239f, 0.22276f},
         {0.76f, 0.18f},
         .v_from = 0.474f,
         .v_to = 0.497f,
         .is_tilted = true}, /* groove */
        {{0.76f, 0.18f}, {0.82062f, 0.14154f}, .v_from = 0.497f, .v_to = 0.524f, .is_tilted = true},
        {{0, 0}, {1.4f, GLM_PIf}, 0.83274f, .v_from = 0.524f, .v_to = 1.08f, .is_tilted = true},
        {{0.46f, -0.64f}, {-0.9f, -GLM_PIf}, 0.17f, .repeats = 2, .v_to = 0.16f},         /* neck */
        {{0.46f, -0.81f}, {0.68f, -0.81f}, .repeats = 2, .v_from = 0.16f, .v_to = 0.25f}, /* foot */
        {{0.68f, -0.89f}, {0, GLM_PI_2f}, 0.08f, .repeats = 2, .v_from = 0.25f, .v_to = 0.3f},
        {{0.76f, -0.89f}, {0.76f, -1}, .repeats = 2, .v_from = 0.3f, .v_to = 0.345f},
        {{0.76f, -1}, {0, -1}, .v_from = 0.3f},
    };
    add_lathe(builder, PROFILE, COUNT_OF(PROFILE));
}

static const struct {
    void (*build)(builder *builder);
    float view_direction[3], view_radius, length_per_uv;
    bool is_convex;
} SHAPES[SHAPE_COUNT] = {
    [HM_SHAPE_SPHERE] = {build_sphere, {0, 0, 1}, 1, 2 * GLM_PIf / 3 * (1 + POLE_SHIFT), true},
    [HM_SHAPE_PLANE] = {build_plane, {0, 0, 1}, 1, 2, true},
    [HM_SHAPE_CUBE] = {build_cube, {0.52f, 0.42f, 0.74f}, 1.7f, 2, true},
    [HM_SHAPE_CYLINDER] = {build_cylinder, {0, 0.38f, 0.92f}, 1.4f, 2.1f, true},
    [HM_SHAPE_TORUS] = {build_torus, {0, 0.66f, 0.75f}, 1, GLM_PIf, false},
    [HM_SHAPE_SHADERBALL] = {build_shader_ball, {0, 0.2f, 0.98f}, 1.22f, 2.6f, false},
};

uint32_t shape_detail_for(uint32_t pixels) {
    if (pixels > 1600)
        return 2;
    return pixels > 400 ? 1 : 0;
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
    builder.mesh->is_convex = SHAPES[shape].is_convex;
    *out = builder.mesh;
    return HM_OK;
}

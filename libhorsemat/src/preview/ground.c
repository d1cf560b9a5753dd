#include "preview/ground.h"

#include "core/map.h"

enum { RINGS = 32, NEAR_RINGS = 28, SPOKES = 72, MAX_TRIANGLES = 40000 };

/* The ground extends this many radii, to catch the shadows of lights. */
#define GROUND_REACH 8

uint64_t ground_key(const scene *scene) {
    uint64_t key = 0;
    for (size_t i = 0; i < scene->items.count; i++)
        key = hash_bytes(hash_number(key, scene->items.items[i].mesh->hash),
                         scene->items.items[i].object.world_from_object, sizeof(mat4));
    return key;
}

/* Computes the form factor from an upward-facing point to either side of a triangle. It uses Lambert's sum
   over the edges or, for a distant triangle, the formula for a small disc. */
static float form_factor(vec3 point, vec3 corners[3], vec3 center, vec3 doubled_area, float size_squared) {
    vec3 toward, rays[3];
    glm_vec3_sub(center, point, toward);
    float squared = glm_vec3_norm2(toward);
    if (squared > 9 * size_squared)
        return 0.5f * fabsf(glm_vec3_dot(doubled_area, toward)) * toward[1] / (GLM_PIf * squared * squared);
    for (size_t i = 0; i < 3; i++) {
        glm_vec3_sub(corners[i], point, rays[i]);
        glm_vec3_divs(rays[i], fmaxf(glm_vec3_norm(rays[i]), FLT_MIN), rays[i]);
    }
    float sum = 0;
    for (size_t i = 0; i < 3; i++) {
        vec3 axis;
        glm_vec3_cross(rays[i], rays[(i + 1) % 3], axis);
        float sine = glm_vec3_norm(axis);
        sum += atan2f(sine, glm_vec3_dot(rays[i], rays[(i + 1) % 3])) * axis[1] / fmaxf(sine, FLT_MIN);
    }
    return fabsf(sum) / (2 * GLM_PIf);
}

/* Adds the fraction of the sky that an item hides from each vertex of the ground. A ray crosses a closed
   surface twice, so each triangle counts half. Triangles no higher than `floor_height` are skipped, since the
   ground's vertices are too coarse for their sharp edges and would show them as jagged. */
static void add_occlusion(mesh *ground, scene_item *item, size_t stride, float floor_height) {
    const mesh *mesh = item->mesh;
    for (size_t first = 0; first < mesh->indices.count; first += 3 * stride) {
        vec3 corners[3], center = {0}, edges[2], doubled_area;
        for (size_t i = 0; i < 3; i++) {
            glm_mat4_mulv3(item->object.world_from_object,
                           mesh->vertices.items[mesh->indices.items[first + i]].position, 1, corners[i]);
            glm_vec3_muladds(corners[i], 1.0f / 3, center);
        }
        if (center[1] <= floor_height)
            continue;
        glm_vec3_sub(corners[1], corners[0], edges[0]);
        glm_vec3_sub(corners[2], corners[0], edges[1]);
        glm_vec3_cross(edges[0], edges[1], doubled_area);
        float size_squared = fmaxf(glm_vec3_norm2(edges[0]), glm_vec3_norm2(edges[1]));
        for (size_t i = 0; i < (size_t)NEAR_RINGS * SPOKES; i++) {
            vertex *point = &ground->vertices.items[i];
            point->color[3] += 0.5f * (float)stride *
                               form_factor(point->position, corners, center, doubled_area, size_squared);
        }
    }
}

static float ring_radius(size_t ring) {
    float near = GROUND_SHADOW_REACH * (float)ring / NEAR_RINGS;
    return ring <= NEAR_RINGS ? near
                              : glm_lerp(GROUND_SHADOW_REACH, GROUND_REACH,
                                         (float)(ring - NEAR_RINGS) / (RINGS - 1 - NEAR_RINGS));
}

static void lay_out(mesh *ground, vec3 bounds[2], float radius) {
    vec3 center;
    glm_aabb_center(bounds, center);
    for (uint32_t i = 0; i < RINGS * SPOKES; i++) {
        float reach = ring_radius(i / SPOKES), angle = 2 * GLM_PIf * (float)(i % SPOKES) / SPOKES;
        ground->vertices.items[ground->vertices.count++] =
            (vertex){.position = {center[0] + radius * reach * sinf(angle), bounds[0][1] - 1e-3f * radius,
                                  center[2] + radius * reach * cosf(angle)},
                     .normal = {0, 1, 0},
                     .tangent = {1, 0, 0, 1},
                     .color = {1 - glm_smoothstep(0.5f * GROUND_REACH, GROUND_REACH, reach)}};
        uint32_t next = i - i % SPOKES + (i + 1) % SPOKES;
        const uint32_t corners[] = {i, i + SPOKES, next + SPOKES, i, next + SPOKES, next};
        for (size_t c = 0; c < COUNT_OF(corners) && i / SPOKES < RINGS - 1; c++)
            ground->indices.items[ground->indices.count++] = corners[c];
    }
}

hm_status ground_create(const scene *scene, float radius, mesh **out) {
    const host *host = scene->base.host;
    mesh *ground = mesh_create(host);
    if (!ground || !ARRAY_RESERVE(host, ground->vertices, (size_t)RINGS * SPOKES) ||
        !ARRAY_RESERVE(host, ground->indices, (size_t)6 * RINGS * SPOKES)) {
        object_release(ground);
        return FAIL_MEMORY();
    }
    lay_out(ground, (vec3 *)scene->bounds, radius);
    size_t triangles = 0;
    for (size_t i = 0; i < scene->items.count; i++)
        triangles += scene->items.items[i].mesh->indices.count / 3;
    for (size_t i = 0; i < scene->items.count; i++)
        add_occlusion(ground, &scene->items.items[i], triangles / MAX_TRIANGLES | 1,
                      scene->bounds[0][1] + 1e-5f * radius);
    for (size_t i = 0; i < ground->vertices.count; i++) {
        float *hidden = &ground->vertices.items[i].color[3];
        *hidden = fminf(*hidden, 1) * (1 - glm_smoothstep(0.6f * GROUND_SHADOW_REACH, GROUND_SHADOW_REACH,
                                                          ring_radius(i / SPOKES)));
    }
    mesh_measure(ground);
    *out = ground;
    return HM_OK;
}

#include "trace/occlusion.h"

#include "core/disk_cache.h"
#include "core/map.h"
#include "core/os.h"
#include "trace/bvh.h"
#include "trace/welding.h"

#include <stdatomic.h>
#include <string.h>

/* A coarse mesh gets many rays for each point. A dense one gets few, and is smoothed more. */
enum { MAX_RAYS = 128, MIN_RAYS = 8, POINTS_WITH_MAX_RAYS = 768, POINTS_IN_JOB = 64 };

/* A few probe rays are traced first. The mesh is not baked if they visit more than MAX_MEAN_STEPS nodes on
   average. That happens in a fan of thousands of slivers, where the time would be quadratic. */
enum { MAX_PROBES = 1024, MAX_MEAN_STEPS = 1024 };

/* These are stored in place of the triangle that a ray hit. An invalid ray, such as one that started inside
   the mesh, is left out of the mean. */
#define RAY_ESCAPED UINT32_MAX
#define RAY_INVALID (UINT32_MAX - 1)

/* A ray starts above its triangle by this fraction of the triangle's size, plus an allowance for rounding. */
#define RAY_OFFSET 2e-3f
#define ROUNDING (2 * FLT_EPSILON)

typedef struct ray {
    vec3 origin, direction;
} ray;

typedef struct baker {
    mesh *mesh;
    bvh bvh;
    welding welding;
    uint32_t rays;            /* the number of rays for each point */
    uint32_t *hits;           /* the result of each ray */
    vertex_occlusion *points; /* two copies, so that smoothing can alternate between them */
    _Atomic uint32_t next_point;
} baker;

static vertex *vertex_at(const mesh *mesh, size_t corner, size_t step) {
    return &mesh->vertices.items[mesh->indices.items[corner - corner % 3 + (corner + step) % 3]];
}

static uint32_t point_at(const baker *baker, size_t corner, size_t step) {
    return baker->welding.points[vertex_at(baker->mesh, corner, step) - baker->mesh->vertices.items];
}

/* Computes the normal of a corner's triangle, and returns twice the triangle's area. */
static float face_normal(const mesh *mesh, size_t corner, vec3 normal) {
    vec3 edges[2];
    for (size_t i = 0; i < 2; i++)
        glm_vec3_sub(vertex_at(mesh, corner, i + 1)->position, vertex_at(mesh, corner, 0)->position,
                     edges[i]);
    glm_vec3_cross(edges[0], edges[1], normal);
    const float length = glm_vec3_norm(normal);
    glm_vec3_scale(normal, length > 0 ? 1 / length : 0, normal);
    return length;
}

static float fraction(double number) {
    return (float)(number - floor(number));
}

/* Computes one of `count` cosine-weighted directions around a normal, which lie on a spiral. */
static void cosine_direction(vec3 normal, uint32_t index, uint32_t count, uint32_t seed, vec3 direction) {
    const float squared = ((float)index + fraction(0.5 + 0.7548776662 * seed)) / (float)count;
    const float angle = 2 * GLM_PIf * fraction(0.6180339887 * index + 0.5698402910 * seed);
    vec3 tangent, bitangent;
    glm_vec3_crossn(normal, fabsf(normal[1]) < 0.9f ? GLM_YUP : GLM_XUP, tangent);
    glm_vec3_cross(normal, tangent, bitangent);
    glm_vec3_scale(normal, sqrtf(MAX(1 - squared, 0)), direction);
    glm_vec3_muladds(tangent, sqrtf(squared) * cosf(angle), direction);
    glm_vec3_muladds(bitangent, sqrtf(squared) * sinf(angle), direction);
}

/* Generates a ray from a corner's triangle. Origins are distributed by the corner's barycentric weight, so a
   vertex gets the mean of the area that it affects, even if the vertex itself is buried in a crease. `side`
   is 1 for the front and -1 for the back. Returns false if the direction is below the triangle's own
   plane. */
static bool generate_ray(const baker *baker, uint32_t corner, float side, uint32_t index, uint32_t seed,
                         ray *out) {
    const mesh *mesh = baker->mesh;
    const double order = (double)seed * baker->rays + index;
    const float away = 0.5f - sinf(asinf(1 - 2 * fraction(0.4142135624 * order)) / 3);
    const float across = fraction(0.7320508076 * order);
    const float weights[3] = {1 - away, away * across, away * (1 - across)};
    vec3 normal = {0}, face;
    *out = (ray){0};
    for (size_t i = 0; i < 3; i++) {
        glm_vec3_muladds(vertex_at(mesh, corner, i)->position, weights[i], out->origin);
        glm_vec3_muladds(vertex_at(mesh, corner, i)->normal, side * weights[i], normal);
    }
    glm_vec3_normalize(normal);
    cosine_direction(normal, index, baker->rays, seed, out->direction);
    const float size = sqrtf(face_normal(mesh, corner, face));
    glm_vec3_muladds(face, side * (RAY_OFFSET * size + ROUNDING * glm_vec3_norm_inf(out->origin)),
                     out->origin);
    return side * glm_vec3_dot(face, out->direction) > 0;
}

/* Traces a ray from the front of a triangle. Returns the first corner of the triangle that it hits, or
   RAY_ESCAPED or RAY_INVALID. */
static uint32_t trace_ray(const baker *baker, uint32_t corner, uint32_t index, uint32_t seed, ray *ray) {
    vec3 face;
    face_normal(baker->mesh, corner, face);
    if (glm_vec3_dot(face, vertex_at(baker->mesh, corner, 0)->normal) < 0) /* a reversed copy of a triangle */
        return RAY_INVALID;
    bvh_hit hit;
    if (!generate_ray(baker, corner, 1, index, seed, ray) ||
        !bvh_trace(&baker->bvh, ray->origin, ray->direction, &hit))
        return RAY_ESCAPED;
    return hit.is_front ? hit.source : RAY_INVALID;
}

/* Picks an index from the cumulative weights in `totals`, for a uniform `choice` from 0 to 1. */
static size_t pick(const float *totals, size_t count, float choice) {
    size_t i = 0;
    while (i + 1 < count && totals[i] <= choice * totals[count - 1])
        i++;
    return i;
}

static void measure_point(baker *baker, uint32_t point) {
    const uint32_t *around = baker->welding.corners + baker->welding.starts[point];
    const size_t valence = baker->welding.starts[point + 1] - baker->welding.starts[point];
    const size_t count = MIN(valence, MAX_RAYS);
    uint32_t corners[MAX_RAYS];
    float areas[MAX_RAYS]; /* the cumulative areas of the corners' triangles */
    for (size_t i = 0; i < count; i++) {
        vec3 normal;
        corners[i] = around[i * valence / count];
        areas[i] = face_normal(baker->mesh, corners[i], normal) + (i ? areas[i - 1] : 0);
    }
    uint32_t *hits = baker->hits + (size_t)point * baker->rays;
    float *hidden = baker->points[point].hidden, valid = 0;
    for (uint32_t i = 0; i < baker->rays; i++) {
        const float choice = fraction(0.2360679775 * (i + point));
        ray ray;
        hits[i] = count ? trace_ray(baker, corners[pick(areas, count, choice)], i, point, &ray) : RAY_INVALID;
        valid += hits[i] != RAY_INVALID ? 1.0f : 0;
        if (hits[i] < RAY_INVALID)
            glm_vec4_add(hidden, (vec4){ray.direction[0], ray.direction[1], ray.direction[2], 1}, hidden);
    }
    glm_vec4_divs(hidden, MAX(valid, 1), hidden);
}

static void measure_points(void *user) {
    baker *baker = user;
    const uint32_t count = baker->welding.point_count;
    for (uint32_t first; (first = atomic_fetch_add(&baker->next_point, POINTS_IN_JOB)) < count;)
        for (uint32_t point = first; point < MIN(first + POINTS_IN_JOB, count); point++)
            measure_point(baker, point);
}

/* Averages the sky that is visible from the occluders which a point's rays hit. */
static void average_occluder_sky(baker *baker, uint32_t point) {
    vec4 sum = {0};
    float count = 0;
    for (const uint32_t *hit = baker->hits + (size_t)point * baker->rays, *end = hit + baker->rays;
         hit != end; hit++) {
        for (size_t i = 0; *hit < RAY_INVALID && i < 3; i++, count++) {
            glm_vec3_muladds(vertex_at(baker->mesh, *hit, i)->normal, 2.0f / 3, sum);
            sum[3]++;
            glm_vec4_sub(sum, baker->points[point_at(baker, *hit, i)].hidden, sum);
        }
    }
    glm_vec4_scale(sum, baker->points[point].hidden[3] / MAX(count, 1), baker->points[point].walls);
}

/* Replaces each point with the mean of the triangles around it. */
static void smooth(const baker *baker, vertex_occlusion *from, vertex_occlusion *to) {
    const welding *welding = &baker->welding;
    for (uint32_t point = 0; point < welding->point_count; point++) {
        const float weight = 1 / (3 * (float)(welding->starts[point + 1] - welding->starts[point]));
        to[point] = (vertex_occlusion){0};
        for (size_t i = welding->starts[point]; i < welding->starts[point + 1]; i++) {
            for (size_t step = 0; step < 3; step++) {
                vertex_occlusion *other = &from[point_at(baker, welding->corners[i], step)];
                glm_vec4_muladds(other->hidden, weight, to[point].hidden);
                glm_vec4_muladds(other->walls, weight, to[point].walls);
            }
        }
    }
}

static hm_status bake_points(baker *baker) {
    mesh *mesh = baker->mesh;
    const host *host = mesh->base.host;
    TRY(welding_create(mesh, &baker->welding));
    const size_t count = baker->welding.point_count;
    for (size_t most = POINTS_WITH_MAX_RAYS; count > most && baker->rays > MIN_RAYS; most *= 4)
        baker->rays /= 2;
    baker->hits = host_alloc_raw(host, count * baker->rays * sizeof(uint32_t));
    baker->points = host_alloc(host, 2 * count * sizeof(vertex_occlusion));
    if (!baker->hits || !baker->points || !ARRAY_RESERVE(host, mesh->occlusion, mesh->vertices.count))
        return FAIL_MEMORY();
    os_run_together(measure_points, measure_points, baker);
    for (uint32_t point = 0; point < count; point++)
        average_occluder_sky(baker, point);
    size_t half = 0;
    for (uint32_t pass = 1; pass < MAX_RAYS / baker->rays; pass++, half = count - half)
        smooth(baker, baker->points + half, baker->points + count - half);
    for (size_t i = 0; i < mesh->vertices.count; i++)
        mesh->occlusion.items[mesh->occlusion.count++] = baker->points[half + baker->welding.points[i]];
    return HM_OK;
}

/* Counts the results of a few probe rays from all over one side of the mesh. */
typedef struct probes {
    uint32_t front_hits, back_hits, misses;
    bool is_too_slow;
} probes;

static probes probe(const baker *baker, float side, size_t most) {
    const size_t corners = baker->mesh->indices.count, count = MIN(most, 16 * corners);
    probes found = {0};
    size_t steps = 0;
    for (uint32_t i = 0; i < count && !found.is_too_slow; i++) {
        const uint32_t corner = (uint32_t)(fraction(0.7548776662 * i) * (float)(corners - 1));
        ray ray;
        bvh_hit hit;
        if (!generate_ray(baker, corner, side, i % baker->rays, i, &ray))
            continue;
        if (!bvh_trace(&baker->bvh, ray.origin, ray.direction, &hit))
            found.misses++;
        else if (hit.is_front)
            found.front_hits++;
        else
            found.back_hits++;
        steps += hit.steps;
        found.is_too_slow = steps > count * MAX_MEAN_STEPS;
    }
    return found;
}

static hm_status bake(baker *baker) {
    mesh *mesh = baker->mesh;
    for (uint32_t corner = 0; corner < mesh->indices.count; corner += 3) {
        vec3 corners[3];
        for (size_t i = 0; i < 3; i++)
            glm_vec3_copy(vertex_at(mesh, corner, i)->position, corners[i]);
        TRY(bvh_add(&baker->bvh, corners, corner));
    }
    TRY(bvh_build(&baker->bvh));
    const probes front = probe(baker, 1, MAX_PROBES), back = probe(baker, -1, MAX_PROBES / 4);
    mesh->occlusion_gaps = (occlusion_gaps){.back_faces = back.misses && back.front_hits + back.back_hits,
                                            .everything = front.is_too_slow};
    return front.front_hits && !front.is_too_slow ? bake_points(baker) : HM_OK;
}

/* A cache entry holds the occlusion of all the vertices or of none, followed by the occlusion_gaps. */
static bool read_cached(mesh *mesh, const char *cache, uint64_t key) {
    buffer cached = {.host = mesh->base.host};
    const size_t size = mesh->vertices.count * sizeof(vertex_occlusion), tail = sizeof(occlusion_gaps);
    const bool is_found =
        disk_cache_get(cache, key, &cached) && (cached.size == tail || cached.size == size + tail);
    if (is_found)
        memcpy(&mesh->occlusion_gaps, cached.data + cached.size - tail, tail);
    if (is_found && cached.size > tail) {
        mesh->occlusion.items = (vertex_occlusion *)cached.data;
        mesh->occlusion.count = mesh->occlusion.capacity = mesh->vertices.count;
    } else {
        buffer_free(&cached);
    }
    return is_found;
}

hm_status occlusion_bake(mesh *mesh, const char *cache) {
    if (mesh->is_baked || mesh->is_convex || mesh->indices.count / 3 > OCCLUSION_MAX_TRIANGLES)
        return HM_OK;
    if (mesh->vertices.count < POINTS_IN_JOB) /* baking is quicker than reading a file */
        cache = NULL;
    const host *host = mesh->base.host;
    const uint64_t key = hash_bytes(mesh->hash, "occlusion", sizeof "occlusion");
    if ((mesh->is_baked = read_cached(mesh, cache, key)))
        return HM_OK;
    baker baker = {mesh, {.host = host}, .rays = MAX_RAYS};
    const hm_status status = bake(&baker);
    bvh_free(&baker.bvh);
    welding_free(host, &baker.welding);
    host_free(host, baker.hits);
    host_free(host, baker.points);
    if ((mesh->is_baked = status == HM_OK))
        disk_cache_put(host, cache, key, mesh->occlusion.items,
                       mesh->occlusion.count * sizeof(vertex_occlusion), &mesh->occlusion_gaps,
                       sizeof(occlusion_gaps));
    return status;
}

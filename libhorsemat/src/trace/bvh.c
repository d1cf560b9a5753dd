#include "trace/bvh.h"

/* Past this depth, a node is split in half regardless of cost, which bounds the recursion. */
enum { BINS = 12, MAX_SAH_DEPTH = 40 };

/* A back face's distance is multiplied by this, so that a coincident front face wins. */
#define BACK_FACE_BIAS 1.001f

typedef struct box {
    vec4 low, high;
} box;

/* Refers to a triangle while the hierarchy is built. */
typedef struct reference {
    box bounds;
    uint32_t triangle;
} reference;

/* Describes a split of the references by the bin of their centres along one axis. */
typedef struct split {
    size_t axis, first_right_bin;
    float start, scale, cost;
} split;

static const box EMPTY = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

static void grow(box *box, float *low, float *high) {
    glm_vec4_minv(box->low, low, box->low);
    glm_vec4_maxv(box->high, high, box->high);
}

static float half_area(box box) {
    vec3 size;
    glm_vec3_sub(box.high, box.low, size);
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static size_t bin_of(const reference *reference, const split *split) {
    const float center =
        0.5f * reference->bounds.low[split->axis] + 0.5f * reference->bounds.high[split->axis];
    const float place = (center - split->start) * split->scale;
    return place > 0 ? (size_t)MIN(place, BINS - 1) : 0;
}

/* Replaces `best` if a split along the axis of `trial` costs less, by the surface area heuristic. */
static void try_axis(reference *references, size_t count, split trial, split *best) {
    box bins[BINS], side = EMPTY;
    size_t counts[BINS] = {0}, on_side = 0;
    for (size_t bin = 0; bin < BINS; bin++)
        bins[bin] = EMPTY;
    for (reference *each = references; each != references + count; each++) {
        const size_t bin = bin_of(each, &trial);
        grow(&bins[bin], each->bounds.low, each->bounds.high);
        counts[bin]++;
    }
    float right_costs[BINS];
    for (size_t bin = BINS - 1; bin > 0; bin--) {
        grow(&side, bins[bin].low, bins[bin].high);
        on_side += counts[bin];
        right_costs[bin] = half_area(side) * (float)on_side;
    }
    side = EMPTY;
    on_side = 0;
    for (size_t bin = 1; bin < BINS; bin++) {
        grow(&side, bins[bin - 1].low, bins[bin - 1].high);
        on_side += counts[bin - 1];
        trial.first_right_bin = bin;
        trial.cost = half_area(side) * (float)on_side + right_costs[bin];
        if (on_side > 0 && on_side < count && trial.cost < best->cost)
            *best = trial;
    }
}

/* Moves the references of a node's first child to the front, and returns their count. */
static size_t partition(reference *references, size_t count, box centers) {
    split best = {.cost = FLT_MAX};
    for (size_t axis = 0; axis < 3; axis++)
        if (centers.high[axis] > centers.low[axis])
            try_axis(references, count,
                     (split){axis, .start = centers.low[axis],
                             .scale = BINS / (centers.high[axis] - centers.low[axis])},
                     &best);
    if (!best.first_right_bin)
        return count / 2;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (bin_of(&references[i], &best) < best.first_right_bin) {
            const reference moved = references[i];
            references[i] = references[left];
            references[left++] = moved;
        }
    }
    return left;
}

static void add_node(bvh *bvh, reference *references, size_t first, size_t count, uint32_t depth) {
    box bounds = EMPTY, centers = EMPTY;
    for (reference *each = references + first; each != references + first + count; each++) {
        vec4 center;
        glm_vec4_scale(each->bounds.low, 0.5f, center);
        glm_vec4_muladds(each->bounds.high, 0.5f, center);
        grow(&bounds, each->bounds.low, each->bounds.high);
        grow(&centers, center, center);
    }
    bvh_node *node = &bvh->nodes.items[bvh->nodes.count++];
    *node = (bvh_node){.first = first & 0x1FFFFFFF, .count = count <= BVH_MAX_LEAF ? count & 7 : 0};
    glm_vec3(bounds.low, node->low);
    glm_vec3(bounds.high, node->high);
    if (count > BVH_MAX_LEAF) {
        const size_t left = depth < MAX_SAH_DEPTH ? partition(references + first, count, centers) : count / 2;
        add_node(bvh, references, first, left, depth + 1);
        add_node(bvh, references, first + left, count - left, depth + 1);
    }
    node->skip = (uint32_t)bvh->nodes.count;
}

hm_status bvh_add(bvh *bvh, vec3 corners[3], uint32_t source) {
    bvh_triangle triangle = {.source = source};
    glm_vec3_copy(corners[0], triangle.corner);
    for (size_t i = 0; i < 2; i++)
        glm_vec3_sub(corners[i + 1], corners[0], triangle.edges[i]);
    return ARRAY_PUSH(bvh->host, bvh->triangles, triangle) ? HM_OK : FAIL_MEMORY();
}

static box bounds_of(bvh_triangle *triangle) {
    box bounds = EMPTY;
    for (size_t i = 0; i < 3; i++) {
        vec4 corner;
        glm_vec4(triangle->corner, 0, corner);
        if (i > 0)
            glm_vec3_add(corner, triangle->edges[i - 1], corner);
        grow(&bounds, corner, corner);
    }
    return bounds;
}

/* Puts the triangles in the order of the references, by following each cycle of that permutation. */
static void reorder(bvh_triangle *triangles, reference *references, size_t count) {
    for (uint32_t start = 0; start < count; start++) {
        const bvh_triangle displaced = triangles[start];
        for (uint32_t at = start, from; (from = references[at].triangle) != at; at = from) {
            triangles[at] = from == start ? displaced : triangles[from];
            references[at].triangle = at;
        }
    }
}

hm_status bvh_build(bvh *bvh) {
    const size_t count = bvh->triangles.count;
    if (!count)
        return HM_OK;
    reference *references = host_alloc_raw(bvh->host, count * sizeof *references);
    if (!references || !ARRAY_RESERVE(bvh->host, bvh->nodes, 2 * count)) {
        host_free(bvh->host, references);
        return FAIL_MEMORY();
    }
    for (uint32_t i = 0; i < count; i++)
        references[i] = (reference){bounds_of(&bvh->triangles.items[i]), i};
    add_node(bvh, references, 0, count, 0);
    reorder(bvh->triangles.items, references, count);
    host_free(bvh->host, references);
    return HM_OK;
}

void bvh_free(bvh *bvh) {
    host_free(bvh->host, bvh->nodes.items);
    host_free(bvh->host, bvh->triangles.items);
}

static inline bool intersects_box(const bvh_node *node, const vec3 origin, const vec3 inverse, float reach) {
    float enter = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const float low = (node->low[axis] - origin[axis]) * inverse[axis];
        const float high = (node->high[axis] - origin[axis]) * inverse[axis];
        enter = glm_max(enter, glm_min(low, high));
        reach = glm_min(reach, glm_max(low, high));
    }
    return enter <= reach;
}

/* Updates `hit` if the triangle is nearer, by the method of Moller and Trumbore. */
static inline void intersect_triangle(bvh_triangle *triangle, vec3 origin, vec3 direction, bvh_hit *hit) {
    vec3 offset, across, along;
    glm_vec3_sub(origin, triangle->corner, offset);
    glm_vec3_cross(direction, triangle->edges[1], across);
    glm_vec3_cross(offset, triangle->edges[0], along);
    const float inverse = 1 / glm_vec3_dot(triangle->edges[0], across);
    const float u = glm_vec3_dot(offset, across) * inverse, v = glm_vec3_dot(direction, along) * inverse;
    const float distance =
        glm_vec3_dot(triangle->edges[1], along) * inverse * (inverse > 0 ? 1 : BACK_FACE_BIAS);
    if ((u >= 0) & (v >= 0) & (u + v <= 1) & (distance > 0) & (distance < hit->distance))
        *hit = (bvh_hit){triangle->source, distance, inverse > 0, hit->steps};
}

bool bvh_trace(const bvh *bvh, vec3 origin, vec3 direction, bvh_hit *hit) {
    const vec3 inverse = {1 / direction[0], 1 / direction[1], 1 / direction[2]};
    *hit = (bvh_hit){.distance = FLT_MAX};
    for (size_t index = 0; index < bvh->nodes.count; hit->steps++) {
        const bvh_node *node = &bvh->nodes.items[index];
        if (!intersects_box(node, origin, inverse, hit->distance)) {
            index = node->skip;
            continue;
        }
        for (size_t i = 0; i < node->count; i++)
            intersect_triangle(&bvh->triangles.items[node->first + i], origin, direction, hit);
        index++;
    }
    return hit->distance < FLT_MAX;
}

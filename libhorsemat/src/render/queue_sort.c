/* A draw's sort key, from the most significant bit, for opaque and for blended draws:

       queue 13 | 0 | pipeline 9 | group 14 | mesh 11 | mirrored 1 | depth, nearest first 13 | culled 1 | 0
       queue 13 | 1 | 0                    | distance, farthest first 32                     | culled 1 | 0

   A number that overflows its field only results in shorter runs. Equal keys keep the scene's order. */
#include "render/queue.h"

#include "core/compiler.h"

#include <string.h>

enum { IS_CULLED = 2, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static uint64_t bits_of(uint64_t number, unsigned bits, unsigned shift) {
    return (number & ((UINT64_C(1) << bits) - 1)) << shift;
}

static uint64_t key_of(const queue *queue, const scene_item *item, const queued_material *material,
                       const camera *camera) {
    uint64_t key = bits_of((uint64_t)material->states.render_queue, 13, 51);
    float distance = camera_sort_distance(camera, item->center);
    uint32_t bits; /* positive floats sort in the same order as their bits */
    memcpy(&bits, &distance, sizeof bits);
    if (states_is_blended(material->states.blend_mode))
        return key | bits_of(1, 1, 50) | bits_of(~bits, 32, 2);
    key |= bits_of(queue->groups.items[material->group].pipeline, 9, 41) | bits_of(material->group, 14, 27);
    /* Without depth testing and writing, the scene's order decides what is visible, so it is kept. */
    if (!material->states.depth_test || !material->states.depth_write)
        return key;
    return key | bits_of(item->mesh->hash, 11, 16) | bits_of(item->is_mirrored, 1, 15) |
           bits_of(bits >> 18, 13, 2);
}

static bool is_outside(const scene_item *item, vec4 planes[6]) {
    bool is_out = false;
    for (size_t i = 0; i < 6; i++) {
        float reach = planes[i][3];
        for (size_t c = 0; c < 3; c++)
            reach += planes[i][c] * item->center[c] + fabsf(planes[i][c]) * item->half[c];
        is_out |= reach < 0;
    }
    return is_out;
}

/* Sorts the draws with a radix sort, which skips the digits that all keys share. `spare` must have room for
   `count` draws. */
static void sort(queued_draw *draws, queued_draw *spare, size_t count) {
    uint64_t differing_bits = 0;
    for (size_t i = 1; i < count; i++)
        differing_bits |= draws[i].key ^ draws[0].key;
    queued_draw *from = draws, *to = spare;
    while (differing_bits) {
        unsigned shift = bits_lowest(differing_bits);
        differing_bits &= ~((uint64_t)(DIGITS - 1) << shift);
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].key >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
        to = from;
        from = from == draws ? spare : draws;
    }
    if (from != draws)
        memcpy(draws, from, count * sizeof *draws);
}

static bool can_extend_run(const queue *queue, const queued_run *last, const queued_run *next) {
    return last->material->group == next->material->group &&
           queue->groups.items[next->material->group].features && last->item->mesh == next->item->mesh &&
           last->item->is_mirrored == next->item->is_mirrored && last->is_culled == next->is_culled &&
           last->cull_mode == next->cull_mode;
}

static hm_status add_run(queue *queue, const queued_run *run) {
    queued_run *last = queue->runs.count ? &queue->runs.items[queue->runs.count - 1] : NULL;
    if (last && can_extend_run(queue, last, run))
        last->count++;
    else if (!ARRAY_PUSH(queue->host, queue->runs, *run))
        return FAIL_MEMORY();
    return HM_OK;
}

static hm_status find_runs(queue *queue, const scene *scene) {
    queue->runs.count = 0;
    for (uint32_t i = 0; i < queue->draws.count; i++) {
        const queued_draw *draw = &queue->draws.items[i];
        const queued_material *material = &queue->materials.items[draw->material];
        queued_run run = {i,
                          1,
                          &scene->items.items[draw->item],
                          material,
                          material->states.cull_mode,
                          .is_culled = draw->key & IS_CULLED};
        if (run.cull_mode == HM_CULL_MODE_NONE && states_is_blended(material->states.blend_mode)) {
            run.cull_mode = HM_CULL_MODE_FRONT; /* draw the back faces first */
            TRY(add_run(queue, &run));
            run.cull_mode = HM_CULL_MODE_BACK;
        }
        TRY(add_run(queue, &run));
    }
    return HM_OK;
}

hm_status queue_order(queue *queue, frame *frame, mat4 clip_from_world, bool has_shadows) {
    if (!ARRAY_RESERVE(queue->host, queue->draws, 2 * queue->draws.count))
        return FAIL_MEMORY();
    vec4 planes[6];
    glm_frustum_planes(clip_from_world, planes);
    size_t kept = 0;
    for (size_t i = 0; i < queue->draws.count; i++) {
        queued_draw draw = queue->draws.items[i];
        const scene_item *item = &frame->scene->items.items[draw.item];
        const queued_material *material = &queue->materials.items[draw.material];
        draw.key = key_of(queue, item, material, &frame->camera);
        bool has_bounds =
            !item->is_backdrop && !material->variant.shader->moves_vertices && !frame->is_warm_up;
        if (has_bounds && is_outside(item, planes)) {
            frame->stats.culled += !(material->variant.features & FEATURE_FRINGE);
            if (!has_shadows || !material->states.cast_shadows)
                continue;
            if (!states_is_blended(material->states.blend_mode))
                draw.key &= ~bits_of(~0U, 13, 2);
            draw.key |= IS_CULLED;
        }
        queue->draws.items[kept++] = draw;
    }
    queue->draws.count = kept;
    sort(queue->draws.items, queue->draws.items + kept, kept);
    return find_runs(queue, frame->scene);
}

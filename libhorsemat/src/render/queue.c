#include "render/queue.h"

#include "render/queue_textures.h"
#include "shader/batch.h"

typedef struct builder {
    queue *queue;
    frame *frame;
    texture_gatherer textures;
    map materials; /* by instance */
} builder;

/* Adds a cut-out's fringe: a copy of its material that blends the partly covered pixels, after all the opaque
   draws. */
static void add_fringe(queue *queue, queued_material *solid) {
    queued_material *fringe = &queue->materials.items[queue->materials.count++];
    *fringe = *solid;
    solid->has_fringe = true;
    fringe->variant.features |= FEATURE_FRINGE;
    fringe->variant.blend_mode = fringe->states.blend_mode = HM_BLEND_MODE_ALPHA;
    fringe->states.depth_write = fringe->states.cast_shadows = false;
    if (solid->states.depth_write)
        fringe->states.render_queue = MAX(solid->states.render_queue, HM_RENDER_QUEUE_TRANSPARENT);
}

static hm_status find_material(builder *builder, instance *instance, queued_material **out) {
    queue *queue = builder->queue;
    if ((*out = map_get(&builder->materials, (uintptr_t)instance)))
        return HM_OK;
    queued_material *material = *out = &queue->materials.items[queue->materials.count++];
    if (!map_put(&builder->materials, (uintptr_t)instance, material))
        return FAIL_MEMORY();
    instance_sync(instance);
    const shader *shader = instance_shader(instance);
    *material = (queued_material){.instance = instance, .states = instance_states(instance)};
    /* Debug views show the surface's own values, which blending would mix with what is behind it. */
    if (!frame_is_lit(builder->frame) && states_is_blended(material->states.blend_mode)) {
        material->states.blend_mode = HM_BLEND_MODE_OPAQUE;
        material->states.depth_write = true;
    }
    material->variant = (variant){shader, instance_keywords(instance), material->states.blend_mode,
                                  .view = builder->frame->view};
    material->is_transmissive = variant_has_layer(&material->variant, LAYER_TRANSMISSION);
    material->is_packable =
        builder->frame->batching == HM_BATCHING_ARRAYS && batch_takes_arrays(&material->variant);
    TRY(queue_textures_add(&builder->textures, material));
    /* A host draws each material once, and may draw more objects behind it, so it gets no fringe. */
    if (material->variant.features & FEATURE_ANY_COVERAGE && !builder->frame->uses_host_target)
        add_fringe(queue, material);
    return HM_OK;
}

static hm_status add_items(builder *builder) {
    queue *queue = builder->queue;
    scene *scene = builder->frame->scene;
    queue->textures.count = queue->materials.count = queue->draws.count = 0;
    /* The map points into the materials, so they must not be reallocated. */
    if (!ARRAY_RESERVE(queue->host, queue->materials, 2 * scene->items.count) ||
        !ARRAY_RESERVE(queue->host, queue->draws, 2 * scene->items.count))
        return FAIL_MEMORY();
    queued_material *material = NULL;
    for (uint32_t i = 0; i < scene->items.count; i++) {
        if (!material || material->instance != scene->items.items[i].instance)
            TRY(find_material(builder, scene->items.items[i].instance, &material));
        for (queued_material *each = material; each <= material + material->has_fringe; each++) {
            each->item_count++;
            queue->draws.items[queue->draws.count++] =
                (queued_draw){0, i, (uint32_t)(each - queue->materials.items)};
        }
    }
    return HM_OK;
}

hm_status queue_gather(queue *queue, frame *frame, texture_cache *cache) {
    for (bool again = true; again;) {
        const texture_round round = {frame->cache_folder, frame->loading == HM_LOADING_BACKGROUND,
                                     .reloads = frame->reloads};
        builder builder = {queue, frame, {queue, frame, cache, round, {0}}, {.host = queue->host}};
        hm_status status = add_items(&builder);
        map_free(&builder.materials);
        host_free(queue->host, builder.textures.uses.items);
        TRY(texture_cache_finish_round(cache, &builder.textures.round, status, &frame->stats.textures_loaded,
                                       &again));
        frame->stats.textures_pending += again ? 0 : builder.textures.round.pending;
    }
    return HM_OK;
}

void queue_free(queue *queue) {
    void *arrays[] = {queue->textures.items, queue->materials.items, queue->groups.items, queue->draws.items,
                      queue->runs.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        host_free(queue->host, arrays[i]);
}

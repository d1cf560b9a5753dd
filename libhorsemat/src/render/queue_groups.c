#include "render/queue.h"
#include "shader/batch.h"

static uint64_t pipeline_key(const queued_material *material) {
    const states *states = &material->states;
    const uint64_t parts[] = {variant_key(&material->variant),
                              states->cull_mode,
                              states->depth_test,
                              states->depth_write,
                              states->depth_func,
                              (uint64_t)states->render_queue,
                              states->cast_shadows,
                              states->receive_shadows};
    return hash_bytes(0, parts, sizeof parts);
}

/* Hashes a material's textures and samplers. Textures that go into arrays need only have the same shape. */
static uint64_t bindings_key(const queue *queue, const queued_material *material, uint64_t key) {
    for (size_t i = 0; i < material->texture_count; i++) {
        const queued_texture *texture = &queue->textures.items[material->first_texture + i];
        key = hash_bytes(key, &texture->sampler, sizeof texture->sampler);
        key = hash_number(key, material->is_packable ? texture_cache_shape(texture->cached)
                                                     : (uintptr_t)texture->cached);
    }
    return hash_number(key, material->is_packable);
}

/* Adds a material to a group that has room, or starts a new group. `open` maps bindings to groups, and
   `pipelines` maps pipelines to groups. */
static hm_status join_group(queue *queue, uint32_t index, bool may_batch, map *open, map *pipelines) {
    queued_material *material = &queue->materials.items[index];
    uint64_t pipeline = pipeline_key(material), key = bindings_key(queue, material, pipeline);
    queued_group *group = map_get(open, key), *alike = map_get(pipelines, pipeline);
    if (!group || group->count == group->capacity) {
        bool is_batch = may_batch && batch_is_possible(&material->variant);
        group = &queue->groups.items[queue->groups.count++];
        *group = (queued_group){.first = index,
                                .last = index,
                                .capacity = 1,
                                .pipeline = alike ? alike->pipeline : (uint32_t)pipelines->count};
        if (is_batch) {
            group->row_size = batch_row_size(&material->variant);
            group->capacity = (uint32_t)MIN(BATCH_TABLE_SIZE / group->row_size, BATCH_MAX_MATERIALS);
        }
        if (!map_put(open, key, group) || !map_put(pipelines, pipeline, group))
            return FAIL_MEMORY();
    }
    material->group = (uint32_t)(group - queue->groups.items);
    material->slot = group->count++;
    queue->materials.items[group->last].next = index;
    group->last = index;
    group->item_count += material->item_count;
    if (group->row_size && group->item_count > 1)
        group->features = FEATURE_BATCHED | (material->is_packable && group->count > 1 ? FEATURE_ARRAYS : 0);
    return HM_OK;
}

hm_status queue_group(queue *queue, hm_batching batching) {
    map open = {.host = queue->host}, pipelines = open;
    queue->groups.count = 0;
    hm_status status =
        ARRAY_RESERVE(queue->host, queue->groups, queue->materials.count) ? HM_OK : FAIL_MEMORY();
    for (uint32_t i = 0; status == HM_OK && i < queue->materials.count; i++)
        status = join_group(queue, i, batching != HM_BATCHING_NONE, &open, &pipelines);
    map_free(&open);
    map_free(&pipelines);
    return status;
}

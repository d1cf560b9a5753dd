#include "render/draw_data.h"

#include "shader/batch.h"

#include <string.h>

void draw_data_free(draw_data *draw_data) {
    gpu *gpu = draw_data->gpu;
    uniform_buffer_free(gpu, &draw_data->tables);
    struct objects *both[] = {&draw_data->alone, &draw_data->batched};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        gpu->api->destroy(gpu, both[i]->buffer);
        host_free(gpu->host, both[i]->bytes.items);
    }
}

static hm_status bind_textures(draw_data *draw_data, const queue *queue, queued_group *group) {
    const queued_material *first = &queue->materials.items[group->first];
    group->bindings.texture_count = (uint32_t)MIN(first->texture_count, GPU_MAX_SET_TEXTURES);
    for (size_t slot = 0; slot < group->bindings.texture_count; slot++) {
        const queued_texture *texture = &queue->textures.items[first->first_texture + slot];
        TRY(pipelines_sampler(draw_data->pipelines, &texture->sampler,
                              &group->bindings.textures[slot].sampler));
        if (!(group->features & FEATURE_ARRAYS)) {
            TRY(texture_cache_upload(draw_data->textures, texture->cached,
                                     &group->bindings.textures[slot].texture));
            continue;
        }
        cached_texture *layers[BATCH_MAX_MATERIALS];
        const queued_material *each = first;
        for (uint32_t i = 0; i < group->count; i++, each = &queue->materials.items[each->next])
            layers[i] = queue->textures.items[each->first_texture + slot].cached;
        TRY(texture_cache_upload_array(draw_data->textures, layers, group->count,
                                       &group->bindings.textures[slot].texture));
    }
    return HM_OK;
}

static hm_status write_table(draw_data *draw_data, const queue *queue, queued_group *group,
                             hm_render_stats *stats) {
    char table[BATCH_TABLE_SIZE];
    const queued_material *each = &queue->materials.items[group->first];
    for (uint32_t i = 0; i < group->count; i++, each = &queue->materials.items[each->next]) {
        const void *block;
        TRY(resource_cache_packed_block(draw_data->resource_cache, each->instance, &block));
        batch_pack_row(&each->variant, block, i, table + i * group->row_size);
    }
    group->bindings.block = draw_data->tables.buffer;
    group->bindings.block_size = BATCH_TABLE_SIZE;
    stats->material_bytes_uploaded +=
        uniform_buffer_write(draw_data->gpu, &draw_data->tables, group->bindings.block_offset,
                             group->count * group->row_size, table);
    return HM_OK;
}

hm_status draw_data_upload_materials(draw_data *draw_data, queue *queue, hm_render_stats *stats) {
    size_t end = 0;
    for (queued_group *group = queue->groups.items; group != queue->groups.items + queue->groups.count;
         group++) {
        group->bindings.block_offset = end;
        end += group->features ? gpu_aligned(draw_data->gpu, group->count * group->row_size) : 0;
    }
    /* Each table is bound with the full table size, so the last one needs room after it. */
    if (end)
        TRY(uniform_buffer_reserve(draw_data->gpu, &draw_data->tables, end + BATCH_TABLE_SIZE));
    for (size_t i = 0; i < queue->groups.count; i++) {
        queued_group *group = &queue->groups.items[i];
        instance *only = queue->materials.items[group->first].instance;
        TRY(group->features
                ? write_table(draw_data, queue, group, stats)
                : resource_cache_bind_block(draw_data->resource_cache, only, stats, &group->bindings));
        TRY(bind_textures(draw_data, queue, group));
    }
    return HM_OK;
}

static hm_status upload(gpu *gpu, struct objects *objects, gpu_buffer_use use, size_t size,
                        const void *bytes) {
    if (objects->size < size) {
        gpu->api->destroy(gpu, objects->buffer);
        objects->size = 0;
        TRY(gpu->api->buffer_create(gpu, use, size, NULL, &objects->buffer));
        objects->size = size;
    }
    if (size)
        gpu->api->buffer_write(gpu, objects->buffer, 0, size, bytes);
    return HM_OK;
}

static hm_status add_objects(draw_data *draw_data, const queue *queue, const scene *scene, queued_run *run) {
    const queued_group *group = &queue->groups.items[run->material->group];
    struct objects *objects = group->features ? &draw_data->batched : &draw_data->alone;
    run->object_offset = objects->bytes.count;
    size_t size = group->features ? run->count * sizeof(object_block)
                                  : gpu_aligned(draw_data->gpu, sizeof(object_block));
    if (!ARRAY_RESERVE(queue->host, objects->bytes, objects->bytes.count + size))
        return FAIL_MEMORY();
    objects->bytes.count += size;
    object_block *blocks = (object_block *)(objects->bytes.items + run->object_offset);
    for (uint32_t i = 0; i < run->count; i++) {
        const queued_draw *draw = &queue->draws.items[run->first + i];
        blocks[i] = scene->items.items[draw->item].object;
        size_t row = queue->materials.items[draw->material].slot * group->row_size / sizeof(vec4);
        blocks[i].normal_matrix[1][3] = (float)row; /* Library/Vertex.glsl reads this as hm_row */
    }
    return resource_cache_mesh(draw_data->resource_cache, run->item->mesh, &run->geometry);
}

hm_status draw_data_upload_objects(draw_data *draw_data, queue *queue, const scene *scene) {
    struct objects *alone = &draw_data->alone, *batched = &draw_data->batched;
    alone->bytes.count = batched->bytes.count = 0;
    for (size_t i = 0; i < queue->runs.count; i++)
        TRY(add_objects(draw_data, queue, scene, &queue->runs.items[i]));
    TRY(upload(draw_data->gpu, alone, GPU_UNIFORMS, alone->bytes.count, alone->bytes.items));
    return upload(draw_data->gpu, batched, GPU_INSTANCES, batched->bytes.count, batched->bytes.items);
}

hm_status draw_data_upload_object(draw_data *draw_data, const object_block *object) {
    return upload(draw_data->gpu, &draw_data->alone, GPU_UNIFORMS, sizeof *object, object);
}

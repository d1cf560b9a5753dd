#include "render/renderer.h"

#include "render/blocks.h"
#include "render/brdf_table.h"
#include "render/output.h"
#include "render/queue.h"
#include "render/residents.h"

struct renderer {
    gpu *gpu;
    pipelines pipelines;
    residents residents;
    texture_cache textures;
    plain_textures plain;
    output output;
    gpu_texture *brdf_table;
    gpu_buffer *blocks; /* the frame's, and then each draw's */
    size_t blocks_size;
};

static hm_status create_plain_textures(const host *host, plain_textures *plain) {
    static const uint8_t TEXELS[][4] = {[PLAIN_WHITE] = {255, 255, 255, 255},
                                        [PLAIN_BLACK] = {0, 0, 0, 255},
                                        [PLAIN_GREY] = {128, 128, 128, 255},
                                        [PLAIN_NORMAL] = {128, 128, 255, 255}};
    for (size_t i = 0; i < COUNT_OF(TEXELS); i++)
        if (!(plain->items[i] =
                  texture_from_image(host, &(image){(void *)TEXELS[i], 1, 1, 4, HM_SAMPLE_U8}, NULL)))
            return FAIL_MEMORY();
    return HM_OK;
}

hm_status renderer_create(gpu *gpu, os_monitor *lock, renderer **out) {
    renderer *renderer = host_alloc(gpu->host, sizeof *renderer);
    if (!renderer) {
        gpu->api->close(gpu);
        return FAIL_MEMORY();
    }
    renderer->gpu = renderer->output.gpu = gpu;
    pipelines_init(&renderer->pipelines, gpu);
    residents_init(&renderer->residents, gpu);
    texture_cache_init(&renderer->textures, gpu, lock);
    hm_status status = create_plain_textures(gpu->host, &renderer->plain);
    if (status == HM_OK)
        *out = renderer;
    else
        renderer_destroy(renderer);
    return status;
}

void renderer_destroy(renderer *renderer) {
    gpu *gpu = renderer->gpu;
    /* Without its context, the calls below would reach whatever other one is current. */
    if (gpu->api->begin(gpu) == HM_OK) {
        gpu->api->destroy(gpu, renderer->blocks);
        gpu->api->destroy(gpu, renderer->brdf_table);
        output_free(&renderer->output);
        texture_cache_free(&renderer->textures);
        residents_free(&renderer->residents);
        pipelines_free(&renderer->pipelines);
        gpu->api->end(gpu);
    }
    for (size_t i = 0; i < COUNT_OF(renderer->plain.items); i++)
        object_release(renderer->plain.items[i]);
    host_free(gpu->host, renderer);
    gpu->api->close(gpu);
}

static size_t aligned(const renderer *renderer, size_t size) {
    size_t alignment = renderer->gpu->limits.block_alignment;
    return (size + alignment - 1) / alignment * alignment;
}

static size_t object_block_offset(const renderer *renderer, size_t draw) {
    return aligned(renderer, sizeof(frame_block)) + draw * aligned(renderer, sizeof(object_block));
}

static hm_status prepare_materials(renderer *renderer, frame *frame, queue *queue) {
    for (size_t i = 0; i < queue->materials.count; i++) {
        queued_material *material = &queue->materials.items[i];
        TRY(pipelines_variant(&renderer->pipelines, &material->variant, frame, &material->program));
        TRY(residents_block(&renderer->residents, material->instance, &frame->stats, &material->block));
    }
    for (size_t i = 0; i < queue->textures.count; i++) {
        queued_texture *texture = &queue->textures.items[i];
        TRY(texture_cache_upload(&renderer->textures, texture->cached, &texture->texture));
        TRY(pipelines_sampler(&renderer->pipelines, &texture->sampler, &texture->gpu_sampler));
    }
    return HM_OK;
}

static hm_status prepare_draw(renderer *renderer, queued_draw *draw, object_block *block) {
    const states *states = &draw->material->states;
    blocks_pack_object(draw->item->transform, block);
    gpu_pipeline_desc desc = {.program = draw->material->program,
                              .cull_mode = draw->cull_mode,
                              .is_mirrored = blocks_is_mirrored(block),
                              .blend_mode = states->blend_mode,
                              .depth_func = states->depth_test ? states->depth_func : DEPTH_ALWAYS,
                              .depth_write = states->depth_test && states->depth_write,
                              .color_format = renderer->output.color_desc.format,
                              .samples = renderer->output.color_desc.samples,
                              .has_vertices = true};
    TRY(pipelines_get(&renderer->pipelines, &desc, &draw->pipeline));
    return residents_mesh(&renderer->residents, draw->item->mesh, &draw->geometry);
}

static hm_status upload_blocks(renderer *renderer, const void *bytes, size_t size) {
    gpu *gpu = renderer->gpu;
    if (renderer->blocks_size < size) {
        gpu->api->destroy(gpu, renderer->blocks);
        renderer->blocks_size = 0;
        TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, size, NULL, &renderer->blocks));
        renderer->blocks_size = size;
    }
    gpu->api->buffer_write(gpu, renderer->blocks, 0, size, bytes);
    return HM_OK;
}

static hm_status prepare_draws(renderer *renderer, const frame *frame, queue *queue) {
    size_t size = object_block_offset(renderer, queue->draws.count);
    char *bytes = host_alloc(queue->host, size);
    if (!bytes)
        return FAIL_MEMORY();
    blocks_pack_frame(frame, (frame_block *)bytes);
    hm_status status = HM_OK;
    for (size_t i = 0; status == HM_OK && i < queue->draws.count; i++)
        status = prepare_draw(renderer, &queue->draws.items[i],
                              (object_block *)(bytes + object_block_offset(renderer, i)));
    if (status == HM_OK)
        status = upload_blocks(renderer, bytes, size);
    host_free(queue->host, bytes);
    return status;
}

static hm_status prepare_frame_set(renderer *renderer, const frame *frame, gpu_bind_set *set) {
    if (!renderer->brdf_table) {
        float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4];
        brdf_table_fill(table);
        TRY(residents_upload_floats(renderer->gpu,
                                    &(image){table, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE, 4, HM_SAMPLE_F32},
                                    &renderer->brdf_table));
    }
    *set = (gpu_bind_set){
        .block = renderer->blocks, .block_size = sizeof(frame_block), .texture_count = FRAME_TEXTURE_COUNT};
    set->textures[FRAME_BRDF_TABLE].texture = renderer->brdf_table;
    TRY(residents_environment(&renderer->residents, frame->environment,
                              &set->textures[FRAME_ENVIRONMENT].texture));
    for (size_t i = 0; i < FRAME_TEXTURE_COUNT; i++)
        TRY(pipelines_sampler(&renderer->pipelines, &(gpu_sampler_desc){.wrap = {WRAP_CLAMP, WRAP_CLAMP}},
                              &set->textures[i].sampler));
    return HM_OK;
}

static void bind_material(gpu *gpu, const queue *queue, const queued_material *material) {
    gpu_bind_set set = {.block = material->block,
                        .block_size = material->variant.shader->block_size,
                        .texture_count = (uint32_t)material->texture_count};
    for (size_t i = 0; i < material->texture_count; i++) {
        set.textures[i].texture = queue->textures.items[material->first_texture + i].texture;
        set.textures[i].sampler = queue->textures.items[material->first_texture + i].gpu_sampler;
    }
    gpu->api->set_bindings(gpu, SET_MATERIAL, &set);
}

static void record_draws(renderer *renderer, const queue *queue, const gpu_bind_set *frame_set) {
    gpu *gpu = renderer->gpu;
    gpu_bind_set object_set = {.block = renderer->blocks, .block_size = sizeof(object_block)};
    gpu->api->pass_begin(gpu, &(gpu_pass_desc){renderer->output.color, renderer->output.depth});
    gpu->api->set_bindings(gpu, SET_FRAME, frame_set);
    for (size_t i = 0; i < queue->draws.count; i++) {
        const queued_draw *draw = &queue->draws.items[i];
        if (i == 0 || draw->pipeline != draw[-1].pipeline)
            gpu->api->set_pipeline(gpu, draw->pipeline);
        if (i == 0 || draw->material != draw[-1].material)
            bind_material(gpu, queue, draw->material);
        object_set.block_offset = object_block_offset(renderer, i);
        gpu->api->set_bindings(gpu, SET_OBJECT, &object_set);
        gpu->api->draw(gpu, &draw->geometry);
    }
    gpu->api->pass_end(gpu);
}

static hm_status draw_queue(renderer *renderer, frame *frame, queue *queue) {
    gpu_bind_set frame_set;
    TRY(output_prepare(&renderer->output, frame));
    TRY(prepare_materials(renderer, frame, queue));
    TRY(prepare_draws(renderer, frame, queue));
    TRY(prepare_frame_set(renderer, frame, &frame_set));
    record_draws(renderer, queue, &frame_set);
    frame->stats.draw_calls = (uint32_t)queue->draws.count;
    return output_finish(&renderer->output, &renderer->pipelines, frame);
}

static hm_status submit(renderer *renderer, frame *frame, queue *queue) {
    gpu *gpu = renderer->gpu;
    TRY(gpu->api->begin(gpu));
    residents_sweep(&renderer->residents);
    pipelines_trim(&renderer->pipelines);
    hm_status status = draw_queue(renderer, frame, queue);
    texture_cache_trim(&renderer->textures);
    frame->stats.programs = (uint32_t)renderer->pipelines.variant_count;
    frame->stats.device_objects = gpu->resource_count;
    hm_status ended = gpu->api->end(gpu);
    return ended == HM_OK ? status : ended;
}

hm_status renderer_draw(renderer *renderer, frame *frame) {
    queue queue = {0};
    texture_hold hold;
    texture_cache_hold(&renderer->textures, &hold);
    hm_status status = queue_build(&queue, frame, &renderer->textures, &renderer->plain);
    texture_cache_unhold(&renderer->textures, &hold);
    if (status == HM_OK)
        status = submit(renderer, frame, &queue);
    queue_free(&queue);
    return status;
}

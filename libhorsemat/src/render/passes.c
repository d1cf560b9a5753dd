#include "render/passes.h"

#include "render/blocks.h"

#include <string.h>

static size_t aligned(const gpu *gpu, size_t size) {
    size_t alignment = gpu->limits.block_alignment;
    return (size + alignment - 1) / alignment * alignment;
}

static size_t object_block_offset(const gpu *gpu, size_t draw) {
    return aligned(gpu, sizeof(frame_block)) + draw * aligned(gpu, sizeof(object_block));
}

static hm_status upload_blocks(passes *passes, const void *bytes, size_t size) {
    gpu *gpu = passes->gpu;
    if (passes->blocks_size < size) {
        gpu->api->destroy(gpu, passes->blocks);
        passes->blocks_size = 0;
        TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, size, NULL, &passes->blocks));
        passes->blocks_size = size;
    }
    gpu->api->buffer_write(gpu, passes->blocks, 0, size, bytes);
    passes->frame_set = (gpu_bind_set){
        .block = passes->blocks, .block_size = sizeof(frame_block), .texture_count = FRAME_TEXTURE_COUNT};
    return HM_OK;
}

hm_status passes_begin_frame(passes *passes, const frame_block *block, queue *queue) {
    size_t size = object_block_offset(passes->gpu, queue->draws.count);
    char *bytes = host_alloc(queue->host, size);
    if (!bytes)
        return FAIL_MEMORY();
    memcpy(bytes, block, sizeof *block);
    hm_status status = HM_OK;
    for (size_t i = 0; status == HM_OK && i < queue->draws.count; i++) {
        queued_draw *draw = &queue->draws.items[i];
        object_block *object = (object_block *)(bytes + object_block_offset(passes->gpu, i));
        blocks_pack_object(draw->item->transform, object);
        draw->is_mirrored = blocks_is_mirrored(object);
        status = residents_mesh(passes->residents, draw->item->mesh, &draw->geometry);
    }
    if (status == HM_OK)
        status = upload_blocks(passes, bytes, size);
    host_free(queue->host, bytes);
    return status;
}

static bool takes_part(pass_kind kind, const queued_draw *draw) {
    const queued_material *material = draw->material;
    if (kind == PASS_SHADOW)
        return material->states.cast_shadows;
    return kind == PASS_ALL ||
           !(draw->item->is_backdrop || material->is_glass || states_is_blended(material->states.blend_mode));
}

bool passes_would_draw(pass_kind kind, const queue *queue) {
    for (size_t i = 0; i < queue->draws.count; i++)
        if (takes_part(kind, &queue->draws.items[i]))
            return true;
    return false;
}

static variant variant_for(const passes *passes, const pass *pass, const frame *frame,
                           const queued_material *material) {
    variant variant = material->variant;
    if (pass->kind == PASS_SHADOW) {
        variant.features = FEATURE_CASTER;
        variant.blend_mode = variant.blend_mode == BLEND_OPAQUE ? BLEND_OPAQUE : BLEND_MASK;
        return variant;
    }
    if (variant.blend_mode == BLEND_MULTIPLY || (variant.blend_mode == BLEND_MASK && pass->samples > 1))
        variant.features |= FEATURE_OWN_BLENDING;
    if (passes->frame_set.textures[FRAME_SHADOW_MAP].texture && material->states.receive_shadows)
        variant.features |= FEATURE_SHADOWS;
    if (passes->frame_set.textures[FRAME_SCENE_COLOR].texture && material->is_glass)
        variant.features |= FEATURE_SCENE_COLOR;
    if (frame->quality == HM_QUALITY_HIGH && !environment_is_uniform(frame->environment) &&
        frame_is_lit(frame))
        variant.features |= FEATURE_TRUE_LOBE;
    if (passes->gpu->adapter.is_software && frame_is_lit(frame) && frame->light_count < 2)
        variant.features |= frame->light_count ? FEATURE_ONE_LAMP : FEATURE_NO_LAMP;
    return variant;
}

static hm_status find_pipeline(passes *passes, const pass *pass, frame *frame, queued_draw *draw) {
    const states *states = &draw->material->states;
    variant variant = variant_for(passes, pass, frame, draw->material);
    bool is_shadow = pass->kind == PASS_SHADOW;
    gpu_pipeline_desc desc = {.cull_mode = is_shadow ? CULL_NONE : draw->cull_mode,
                              .is_mirrored = draw->is_mirrored,
                              .blend_mode = variant.blend_mode,
                              .depth_func = states->depth_test ? states->depth_func : DEPTH_ALWAYS,
                              .depth_write = is_shadow || (states->depth_test && states->depth_write),
                              .color_format = pass->format,
                              .samples = pass->samples,
                              .has_vertices = true,
                              .has_depth = pass->targets.depth != NULL};
    if (is_shadow)
        desc.depth_func = DEPTH_LESS_EQUAL;
    TRY(pipelines_variant(passes->pipelines, &variant, frame, &desc.program));
    return pipelines_get(passes->pipelines, &desc, &draw->pipeline);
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

hm_status passes_run(passes *passes, const pass *pass, frame *frame, queue *queue) {
    gpu *gpu = passes->gpu;
    for (size_t i = 0; i < queue->draws.count; i++)
        if (takes_part(pass->kind, &queue->draws.items[i]))
            TRY(find_pipeline(passes, pass, frame, &queue->draws.items[i]));
    gpu->api->buffer_write(gpu, passes->blocks, offsetof(frame_block, clip_from_world), sizeof(mat4),
                           pass->clip_from_world);

    gpu_bind_set object_set = {.block = passes->blocks, .block_size = sizeof(object_block)};
    const queued_draw *last = NULL;
    gpu->api->pass_begin(gpu, &pass->targets);
    gpu->api->set_bindings(gpu, SET_FRAME, &passes->frame_set);
    for (size_t i = 0; i < queue->draws.count; i++) {
        const queued_draw *draw = &queue->draws.items[i];
        if (!takes_part(pass->kind, draw))
            continue;
        if (!last || draw->pipeline != last->pipeline)
            gpu->api->set_pipeline(gpu, draw->pipeline);
        if (!last || draw->material != last->material)
            bind_material(gpu, queue, draw->material);
        object_set.block_offset = object_block_offset(gpu, i);
        gpu->api->set_bindings(gpu, SET_OBJECT, &object_set);
        gpu->api->draw(gpu, &draw->geometry);
        frame->stats.draw_calls++;
        last = draw;
    }
    gpu->api->pass_end(gpu);
    return HM_OK;
}

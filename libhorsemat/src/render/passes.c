#include "render/passes.h"

static const gpu_cull CULLS[] = {
    [HM_CULL_MODE_BACK] = GPU_CULL_BACK,
    [HM_CULL_MODE_FRONT] = GPU_CULL_FRONT,
    [HM_CULL_MODE_NONE] = GPU_CULL_NONE,
};

static const gpu_compare COMPARES[] = {
    [HM_DEPTH_FUNC_LESS_EQUAL] = GPU_COMPARE_LESS_EQUAL,
    [HM_DEPTH_FUNC_LESS] = GPU_COMPARE_LESS,
    [HM_DEPTH_FUNC_EQUAL] = GPU_COMPARE_EQUAL,
    [HM_DEPTH_FUNC_NOT_EQUAL] = GPU_COMPARE_NOT_EQUAL,
    [HM_DEPTH_FUNC_GREATER] = GPU_COMPARE_GREATER,
    [HM_DEPTH_FUNC_GREATER_EQUAL] = GPU_COMPARE_GREATER_EQUAL,
    [HM_DEPTH_FUNC_ALWAYS] = GPU_COMPARE_ALWAYS,
    [HM_DEPTH_FUNC_NEVER] = GPU_COMPARE_NEVER,
};

/* A masked material needs no blending: its shader discards fragments, or uses alpha to coverage. */
static const gpu_blend BLENDS[] = {
    [HM_BLEND_MODE_OPAQUE] = GPU_BLEND_NONE,       [HM_BLEND_MODE_MASK] = GPU_BLEND_NONE,
    [HM_BLEND_MODE_ALPHA] = GPU_BLEND_ALPHA,       [HM_BLEND_MODE_PREMULTIPLIED] = GPU_BLEND_PREMULTIPLIED,
    [HM_BLEND_MODE_ADDITIVE] = GPU_BLEND_ADDITIVE, [HM_BLEND_MODE_MULTIPLY] = GPU_BLEND_MULTIPLY,
};

hm_status passes_begin_frame(passes *passes, const frame_block *block) {
    gpu *gpu = passes->gpu;
    gpu_buffer *buffer = passes->frame_set.block;
    if (!buffer)
        TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, sizeof *block, NULL, &buffer));
    gpu->api->buffer_write(
        gpu, buffer, 0,
        offsetof(frame_block, lights) + (size_t)MAX(block->light_count, 1) * sizeof(light_block), block);
    passes->frame_set =
        (gpu_bind_set){.block = buffer, .block_size = sizeof *block, .texture_count = FRAME_TEXTURE_COUNT};
    return HM_OK;
}

hm_status passes_set_frame_texture(passes *passes, frame_texture slot, gpu_texture *texture) {
    gpu_sampler_desc sampler = {{GPU_WRAP_CLAMP, GPU_WRAP_CLAMP},
                                .has_mips = slot == FRAME_SCENE_COLOR,
                                .is_comparison = slot == FRAME_SHADOW_MAP};
    passes->frame_set.textures[slot].texture = texture;
    return pipelines_sampler(passes->pipelines, &sampler, &passes->frame_set.textures[slot].sampler);
}

static bool is_in_pass(pass_kind kind, const queued_run *run) {
    const queued_material *material = run->material;
    if (kind == PASS_SHADOW)
        return material->states.cast_shadows;
    if (kind == PASS_BAKE)
        return true;
    bool is_opaque = !run->item->is_backdrop && !material->is_transmissive &&
                     !states_is_blended(material->states.blend_mode);
    return !run->is_culled && (kind != PASS_OPAQUE || is_opaque);
}

bool passes_would_draw(pass_kind kind, const queue *queue) {
    for (size_t i = 0; i < queue->runs.count; i++)
        if (is_in_pass(kind, &queue->runs.items[i]))
            return true;
    return false;
}

static variant variant_for(const passes *passes, const pass *pass, const frame *frame,
                           const queued_material *material) {
    variant variant = material->variant;
    if (pass->kind == PASS_SHADOW) {
        variant.features = FEATURE_CASTER | (variant.features & FEATURE_ANY_COVERAGE);
        variant.blend_mode =
            variant.blend_mode == HM_BLEND_MODE_OPAQUE ? HM_BLEND_MODE_OPAQUE : HM_BLEND_MODE_MASK;
        return variant;
    }
    if (pass->kind == PASS_BAKE) {
        variant.features = FEATURE_BAKE | (variant.features & FEATURE_ANY_COVERAGE);
        return variant;
    }
    if (material->has_fringe && pass->kind == PASS_ALL)
        variant.features |= FEATURE_SOLID;
    bool has_alpha_to_coverage =
        !material->has_fringe && pass->samples > 1 && passes->gpu->limits.has_alpha_to_coverage;
    if (variant.blend_mode == HM_BLEND_MODE_MULTIPLY ||
        (variant.blend_mode == HM_BLEND_MODE_MASK && has_alpha_to_coverage))
        variant.features |= FEATURE_OWN_BLENDING;
    if (passes->frame_set.textures[FRAME_SHADOW_MAP].texture && material->states.receive_shadows)
        variant.features |= FEATURE_SHADOWS;
    if (passes->frame_set.textures[FRAME_SCENE_COLOR].texture && material->is_transmissive &&
        pass->kind != PASS_GBUFFER)
        variant.features |= FEATURE_SCENE_COLOR;
    if (frame->quality == HM_QUALITY_HIGH && !environment_is_uniform(frame->environment) &&
        frame_is_lit(frame))
        variant.features |= FEATURE_TRUE_LOBE;
    if (material->casts_rays)
        variant.features |= FEATURE_RAYS;
    if (passes->gpu->adapter.is_software && frame_is_lit(frame) && frame->light_count < 2)
        variant.features |= frame->light_count ? FEATURE_ONE_LIGHT : FEATURE_NO_LIGHT;
    if (frame_is_lit(frame) && environment_is_black(frame->environment))
        variant.features |= FEATURE_NO_SKY;
    return variant;
}

static hm_status find_pipeline(passes *passes, const pass *pass, frame *frame, const queue *queue,
                               queued_run *run) {
    const states *states = &run->material->states;
    variant variant = variant_for(passes, pass, frame, run->material);
    variant.features |= pass->features | queue->groups.items[run->material->group].features;
    bool is_shadow = pass->kind == PASS_SHADOW;
    if (!is_shadow && run->material->is_occluded && run->item->mesh->occlusion.count)
        variant.features |= FEATURE_OCCLUSION;
    gpu_pipeline_desc desc = {.cull = is_shadow ? GPU_CULL_NONE : CULLS[run->cull_mode],
                              .is_mirrored = run->item->is_mirrored,
                              .blend = BLENDS[variant.blend_mode],
                              .depth_compare =
                                  states->depth_test ? COMPARES[states->depth_func] : GPU_COMPARE_ALWAYS,
                              .depth_write = is_shadow || (states->depth_test && states->depth_write),
                              .color_format = pass->format,
                              .samples = pass->samples,
                              .has_vertices = true,
                              .has_depth = pass->targets.depth || pass->targets.uses_host_target,
                              .is_instanced = (variant.features & FEATURE_BATCHED) != 0,
                              .has_occlusion = (variant.features & FEATURE_OCCLUSION) != 0,
                              .alpha_to_coverage = variant.blend_mode == HM_BLEND_MODE_MASK &&
                                                   variant.features & FEATURE_OWN_BLENDING};
    if (is_shadow)
        desc.depth_compare = GPU_COMPARE_LESS_EQUAL;
    if (pass->kind == PASS_GBUFFER)
        desc = (gpu_pipeline_desc){.color_format = pass->format, .samples = 1};
    if (pass->kind == PASS_BAKE)
        desc = (gpu_pipeline_desc){
            .blend = pass->blend, .color_format = pass->format, .samples = 1, .has_vertices = true};
    TRY(pipelines_variant(passes->pipelines, &variant, frame, &desc.program));
    return pipelines_get(passes->pipelines, &desc, &run->pipeline);
}

static void bind_object(const passes *passes, size_t offset) {
    const gpu_bind_set set = {
        .block = passes->draw_data->alone.buffer, .block_offset = offset, .block_size = sizeof(object_block)};
    passes->gpu->api->set_bindings(passes->gpu, SET_OBJECT, &set);
}

hm_status passes_compile(passes *passes, const pass *pass, frame *frame, queue *queue) {
    for (size_t i = 0; i < queue->runs.count; i++)
        if (is_in_pass(pass->kind, &queue->runs.items[i]))
            TRY(find_pipeline(passes, pass, frame, queue, &queue->runs.items[i]));
    return HM_OK;
}

hm_status passes_run(passes *passes, const pass *pass, frame *frame, queue *queue) {
    gpu *gpu = passes->gpu;
    TRY(passes_compile(passes, pass, frame, queue));
    gpu->api->buffer_write(gpu, passes->frame_set.block, offsetof(frame_block, clip_from_world), sizeof(mat4),
                           pass->clip_from_world);

    const queued_run *last = NULL;
    gpu->api->pass_begin(gpu, &pass->targets);
    for (size_t i = 0; i < queue->runs.count; i++) {
        queued_run *run = &queue->runs.items[i];
        const queued_group *group = &queue->groups.items[run->material->group];
        if (!is_in_pass(pass->kind, run))
            continue;
        if (!last || run->pipeline != last->pipeline)
            gpu->api->set_pipeline(gpu, run->pipeline);
        if (!last)
            gpu->api->set_bindings(gpu, SET_FRAME, &passes->frame_set);
        if (!last || run->material->group != last->material->group)
            gpu->api->set_bindings(gpu, SET_MATERIAL, &group->bindings);
        if (group->features) {
            run->geometry.instances = passes->draw_data->batched.buffer;
            run->geometry.instance_offset = run->object_offset;
            run->geometry.instance_count = run->count;
        } else {
            bind_object(passes, run->object_offset);
        }
        gpu->api->draw(gpu, pass->kind == PASS_GBUFFER ? &(gpu_draw){.count = 3} : &run->geometry);
        frame->stats.draw_calls++;
        last = run;
    }
    gpu->api->pass_end(gpu);
    return HM_OK;
}

hm_status passes_bind(passes *passes, const pass *pass, frame *frame, queue *queue) {
    gpu *gpu = passes->gpu;
    const queued_material *material = queue->materials.items;
    queued_run run = {
        .item = frame->scene->items.items, .material = material, .cull_mode = material->states.cull_mode};
    TRY(find_pipeline(passes, pass, frame, queue, &run));
    TRY(draw_data_upload_object(passes->draw_data, &run.item->object));
    gpu->api->set_pipeline(gpu, run.pipeline);
    gpu->api->set_bindings(gpu, SET_FRAME, &passes->frame_set);
    gpu->api->set_bindings(gpu, SET_MATERIAL, &queue->groups.items[0].bindings);
    bind_object(passes, 0);
    return HM_OK;
}

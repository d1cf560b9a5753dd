#include "render/brdf_table.h"
#include "render/frame_uniforms.h"
#include "render/renderer_internal.h"

/* A large image is drawn in bands of at most this many shaded pixels, which bounds the memory it takes. */
enum { BAND_PIXELS = 4 << 20, SAMPLES = 4, MAX_MIPPED_SIDE = 2048 };

/* Half floats are used down to this exposure, in stops. There, the largest half float is still far brighter
   than white. */
#define DARKEST_FOR_HALF_FLOATS (-6)

hm_status renderer_create(gpu *gpu, os_monitor *lock, renderer **out) {
    renderer *renderer = host_alloc(gpu->host, sizeof *renderer);
    if (!renderer) {
        gpu->api->close(gpu);
        return FAIL_MEMORY();
    }
    renderer->gpu = renderer->output.gpu = gpu;
    renderer->draw_data =
        (draw_data){gpu, &renderer->pipelines, &renderer->resource_cache, .textures = &renderer->textures};
    renderer->passes = (passes){gpu, &renderer->pipelines, .draw_data = &renderer->draw_data};
    renderer->gbuffer_pass.passes = &renderer->passes;
    pipelines_init(&renderer->pipelines, gpu);
    resource_cache_init(&renderer->resource_cache, gpu);
    hm_status status = texture_cache_init(&renderer->textures, gpu->host, gpu, lock);
    if (status == HM_OK)
        *out = renderer;
    else
        renderer_destroy(renderer);
    return status;
}

void renderer_destroy(renderer *renderer) {
    gpu *gpu = renderer->gpu;
    if (renderer->is_binding)
        (void)renderer_end_binding(renderer, &(hm_render_stats){0});
    texture_cache_stop(&renderer->textures);
    bool has_begun = gpu->api->begin(gpu) == HM_OK;
    gpu->api->destroy(gpu, renderer->passes.frame_set.block);
    draw_data_free(&renderer->draw_data);
    target_free(gpu, &renderer->shadow_map);
    framebuffer_free(gpu, &renderer->scene);
    framebuffer_free(gpu, &renderer->opaque_scene);
    framebuffer_free(gpu, &renderer->bloom_source);
    gpu->api->destroy(gpu, renderer->brdf_table);
    ray_scene_free(&renderer->rays, gpu);
    output_free(&renderer->output);
    gbuffer_pass_free(&renderer->gbuffer_pass);
    texture_cache_free(&renderer->textures);
    resource_cache_free(&renderer->resource_cache);
    pipelines_free(&renderer->pipelines);
    if (has_begun)
        gpu->api->end(gpu);
    host_free(gpu->host, renderer);
    gpu->api->close(gpu);
}

static bool has_layer(const queue *queue, layer layer) {
    for (size_t i = 0; i < queue->materials.count; i++)
        if (variant_has_layer(&queue->materials.items[i].variant, layer))
            return true;
    return false;
}

static hm_status prepare_brdf_table(renderer *renderer, bool needs_sheen) {
    if (renderer->brdf_table && (renderer->table_has_sheen || !needs_sheen))
        return HM_OK;
    brdf_table_fill(renderer->brdf_texels);
    if (needs_sheen)
        brdf_table_add_sheen(renderer->brdf_texels);
    renderer->table_has_sheen = needs_sheen;
    renderer->gpu->api->destroy(renderer->gpu, renderer->brdf_table);
    return upload_float_texture(
        renderer->gpu, &(image){renderer->brdf_texels, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE, 4, HM_SAMPLE_F32},
        &renderer->brdf_table);
}

hm_status renderer_set_brdf_table(renderer *renderer, const queue *queue) {
    TRY(prepare_brdf_table(renderer, has_layer(queue, LAYER_SHEEN)));
    return passes_set_frame_texture(&renderer->passes, FRAME_BRDF_TABLE, renderer->brdf_table);
}

static hm_status draw_shadows(renderer *renderer, frame *frame, queue *queue, shadow_plan *plan) {
    TRY(target_ensure(
        renderer->gpu, &renderer->shadow_map,
        (gpu_texture_desc){.format = GPU_DEPTH, .width = plan->map_side, .height = plan->map_side}));
    for (size_t i = 0; i < plan->count; i++) {
        shadow_view *view = &plan->views[i];
        pass pass = {.kind = PASS_SHADOW,
                     .format = GPU_DEPTH,
                     .samples = 1,
                     .targets = {NULL, renderer->shadow_map.texture, view->x, view->y, plan->tile_side,
                                 plan->tile_side, .preserves_contents = i > 0}};
        glm_mat4_copy(view->clip_from_world, pass.clip_from_world);
        TRY(passes_run(&renderer->passes, &pass, frame, queue));
    }
    return passes_set_frame_texture(&renderer->passes, FRAME_SHADOW_MAP, renderer->shadow_map.texture);
}

/* Returns whether the draws need a depth buffer. The front faces of a single convex mesh cannot hide each
   other. */
static bool needs_depth(const queue *queue) {
    if (queue->draws.count != 1)
        return true;
    const queued_run *draw = &queue->runs.items[0];
    return !draw->item->mesh->is_convex || draw->cull_mode != HM_CULL_MODE_BACK ||
           !draw->material->variant.shader->is_builtin ||
           draw->material->states.depth_func != HM_DEPTH_FUNC_LESS_EQUAL;
}

static hm_status draw_into(renderer *renderer, frame *frame, queue *queue, pass_kind kind,
                           framebuffer *framebuffer, mat4 clip_from_world) {
    if (needs_depth(queue))
        TRY(framebuffer_ensure_depth(renderer->gpu, framebuffer));
    pass pass = {.kind = kind,
                 .targets = {.color = framebuffer->color.texture,
                             .depth = needs_depth(queue) ? framebuffer->depth.texture : NULL},
                 .format = framebuffer->color.desc.format,
                 .samples = framebuffer->color.desc.samples};
    glm_mat4_copy(clip_from_world, pass.clip_from_world);
    return passes_run(&renderer->passes, &pass, frame, queue);
}

/* Draws the whole image and generates its mips, for effects that read neighbouring pixels. It is drawn at
   twice the size instead of being multisampled. */
static hm_status draw_with_mips(renderer *renderer, frame *frame, queue *queue, pass_kind kind,
                                framebuffer *framebuffer, mat4 clip_from_world) {
    uint32_t longest = MAX(frame->target.width, frame->target.height),
             side = MIN(2 * longest, MAX_MIPPED_SIDE);
    gpu_texture_desc desc = {.format = GPU_RGBA32F,
                             .width = MAX(frame->target.width * side / longest, 1),
                             .height = MAX(frame->target.height * side / longest, 1),
                             .samples = 1};
    while (side >> desc.levels)
        desc.levels++;
    TRY(target_ensure(renderer->gpu, &framebuffer->color, desc));
    TRY(draw_into(renderer, frame, queue, kind, framebuffer, clip_from_world));
    renderer->gpu->api->texture_make_mips(renderer->gpu, framebuffer->color.texture);
    return HM_OK;
}

static hm_status draw_bands(renderer *renderer, frame *frame, queue *queue, gpu_texture *bloom_source,
                            mat4 screen_from_world) {
    uint32_t scale = frame_scale(frame), width = frame->target.width, height = frame->target.height;
    uint32_t rows = MIN(height, BAND_PIXELS / (scale * scale * width));
    bool needs_range = frame->target.type == HM_SAMPLE_F32 || frame->exposure < DARKEST_FOR_HALF_FLOATS;
    TRY(target_ensure(renderer->gpu, &renderer->scene.color,
                      (gpu_texture_desc){.format = needs_range ? GPU_RGBA32F : GPU_RGBA16F,
                                         .width = scale * width,
                                         .height = scale * rows,
                                         .samples = MIN(renderer->gpu->limits.samples, SAMPLES)}));
    for (uint32_t next = 0; next < height; next += rows) {
        /* The last band overlaps the one before, so that all bands have the same size. */
        uint32_t first = MIN(next, height - rows);
        mat4 clip_from_world = GLM_MAT4_IDENTITY_INIT;
        clip_from_world[1][1] = (float)height / (float)rows;
        clip_from_world[3][1] = ((float)(2 * first + rows) - (float)height) / (float)rows;
        glm_mat4_mul(clip_from_world, screen_from_world, clip_from_world);
        TRY(draw_into(renderer, frame, queue, PASS_ALL, &renderer->scene, clip_from_world));
        TRY(output_write_band(&renderer->output, &renderer->pipelines, frame, &renderer->scene.color,
                              bloom_source, first));
    }
    return HM_OK;
}

pass renderer_host_pass(const frame *frame, mat4 clip_from_world) {
    hm_tone_map tone_map = frame_is_lit(frame) ? frame->tone_map : HM_TONE_MAP_NONE;
    pass pass = {.kind = PASS_ALL,
                 .targets = {.uses_host_target = true, .is_linear = frame->is_linear},
                 .format = GPU_RGBA8,
                 .samples = frame->host_samples};
    if (!frame->is_linear && !frame_is_data(frame))
        pass.features = FEATURE_DISPLAY | (uint32_t)tone_map << FEATURE_TONE_MAP_SHIFT;
    glm_mat4_copy(clip_from_world, pass.clip_from_world);
    return pass;
}

hm_status renderer_begin_frame(renderer *renderer, frame *frame, frame_block *block, shadow_plan *shadows) {
    gpu_texture *environment;
    renderer->gpu->counts = (struct gpu_counts){0};
    resource_cache_sweep(&renderer->resource_cache);
    pipelines_trim(&renderer->pipelines);
    frame->stats.lights = frame->light_count;
    frame_uniforms_pack(frame, block);
    lights_pack(frame, renderer->gpu->limits.texture_side, block, shadows);
    glm_mat4_copy(block->screen_from_world, block->clip_from_world);
    TRY(passes_begin_frame(&renderer->passes, block));
    TRY(resource_cache_environment(&renderer->resource_cache, frame->environment, &environment));
    return passes_set_frame_texture(&renderer->passes, FRAME_ENVIRONMENT, environment);
}

void renderer_end_frame(renderer *renderer, frame *frame) {
    const gpu *gpu = renderer->gpu;
    texture_cache_trim(&renderer->textures, false);
    frame->stats.programs = (uint32_t)renderer->pipelines.variants.count;
    frame->stats.textures = (uint32_t)renderer->textures.entries.count;
    frame->stats.device_objects = gpu->resource_count;
    frame->stats.bytes_uploaded = gpu->counts.bytes_uploaded;
    frame->stats.program_binds = gpu->counts.program_binds;
    frame->stats.texture_binds = gpu->counts.texture_binds;
}

static hm_status draw_queue(renderer *renderer, frame *frame, queue *queue) {
    frame_block block;
    shadow_plan shadows;
    lights_cull(frame);
    TRY(renderer_begin_frame(renderer, frame, &block, &shadows));
    TRY(renderer_set_brdf_table(renderer, queue));
    /* This comes before culling, since rays can hit objects that are out of view. */
    if (queue->has_rays) {
        TRY(ray_scene_update(&renderer->rays, renderer->gpu, queue, frame, renderer->brdf_texels));
        TRY(passes_set_frame_texture(&renderer->passes, FRAME_BRDF_TABLE, renderer->rays.texture));
    }
    TRY(queue_order(queue, frame, block.screen_from_world, shadows.count > 0));
    TRY(draw_data_upload_materials(&renderer->draw_data, queue, &frame->stats));
    TRY(draw_data_upload_objects(&renderer->draw_data, queue, frame->scene));

    if (shadows.count)
        TRY(draw_shadows(renderer, frame, queue, &shadows));
    if (gbuffer_pass_suits(&renderer->gbuffer_pass, frame, queue))
        return gbuffer_pass_run(&renderer->gbuffer_pass, frame, queue, &block);
    if (frame_is_lit(frame) && has_layer(queue, LAYER_TRANSMISSION) &&
        passes_would_draw(PASS_OPAQUE, queue)) {
        TRY(draw_with_mips(renderer, frame, queue, PASS_OPAQUE, &renderer->opaque_scene,
                           block.screen_from_world));
        TRY(passes_set_frame_texture(&renderer->passes, FRAME_SCENE_COLOR,
                                     renderer->opaque_scene.color.texture));
    }
    if (frame->uses_host_target) {
        const pass pass = renderer_host_pass(frame, block.screen_from_world);
        return passes_run(&renderer->passes, &pass, frame, queue);
    }
    bool has_bloom = frame_is_lit(frame) && frame->bloom > 0;
    if (has_bloom)
        TRY(draw_with_mips(renderer, frame, queue, PASS_ALL, &renderer->bloom_source,
                           block.screen_from_world));
    return draw_bands(renderer, frame, queue, has_bloom ? renderer->bloom_source.color.texture : NULL,
                      block.screen_from_world);
}

static hm_status submit(renderer *renderer, frame *frame, queue *queue) {
    gpu *gpu = renderer->gpu;
    TRY(gpu->api->begin(gpu));
    hm_status status = draw_queue(renderer, frame, queue);
    renderer_end_frame(renderer, frame);
    return gpu_finish(gpu, status);
}

hm_status renderer_queue(renderer *renderer, frame *frame, queue *queue) {
    texture_pin pin;
    texture_cache_pin(&renderer->textures, &pin);
    hm_status status = queue_gather(queue, frame, &renderer->textures);
    texture_cache_unpin(&renderer->textures, &pin);
    return status == HM_OK ? queue_group(queue, frame->batching) : status;
}

hm_status renderer_draw(renderer *renderer, frame *frame) {
    TRY(renderer_check_binding(renderer, false));
    queue queue = {.host = renderer->gpu->host};
    hm_status status = renderer_queue(renderer, frame, &queue);
    if (status == HM_OK)
        status = queue_find_occlusion(&queue, frame, renderer->gpu->adapter.is_software);
    if (status == HM_OK)
        status = submit(renderer, frame, &queue);
    queue_free(&queue);
    return status;
}

hm_status renderer_trim(renderer *renderer) {
    TRY(renderer_check_binding(renderer, false));
    TRY(renderer->gpu->api->begin(renderer->gpu));
    ray_scene_free(&renderer->rays, renderer->gpu);
    gbuffer_cache_clear(&renderer->gbuffer_pass.cache, renderer->gpu->host);
    resource_cache_sweep(&renderer->resource_cache);
    texture_cache_trim(&renderer->textures, true);
    return renderer->gpu->api->end(renderer->gpu);
}

void renderer_recompile(renderer *renderer, const shader *old, const shader *fresh, os_monitor *lock,
                        report *report) {
    /* Shader errors go to the report, and the next frame will return any other error. */
    (void)pipelines_recompile(&renderer->pipelines, old, fresh, lock, report);
}

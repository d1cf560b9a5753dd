/* Binds materials for a host that issues its own draw calls. */
#include "render/renderer_internal.h"

hm_status renderer_check_binding(const renderer *renderer, bool is_wanted) {
    return renderer->is_binding == is_wanted
               ? HM_OK
               : FAIL(HM_ERROR_INVALID_ARGUMENT, "call hm_frame_%s first", is_wanted ? "begin" : "end");
}

static hm_status begin_frame(renderer *renderer, frame *frame) {
    gpu *gpu = renderer->gpu;
    frame_block block;
    shadow_plan shadows;
    for (uint32_t i = 0; i < frame->light_count; i++)
        frame->lights[i].cast_shadows = false;
    TRY(gpu->api->begin(gpu));
    return gpu_finish(gpu, renderer_begin_frame(renderer, frame, &block, &shadows));
}

hm_status renderer_begin_binding(renderer *renderer, const frame *frame) {
    gpu *gpu = renderer->gpu;
    TRY(renderer_check_binding(renderer, false));
    if (frame->cache_folder &&
        !(renderer->bound_cache_folder = host_copy_string(gpu->host, frame->cache_folder)))
        return FAIL_MEMORY();
    renderer->is_binding = true;
    renderer->bound = *frame;
    renderer->bound.cache_folder = renderer->bound_cache_folder;
    renderer->bound.batching = HM_BATCHING_NONE;
    object_retain(frame->environment);
    gpu->api->set_host_drawing(gpu, true);
    hm_status status = begin_frame(renderer, &renderer->bound);
    if (status != HM_OK)
        (void)renderer_end_binding(renderer, &(hm_render_stats){0});
    return status;
}

static hm_status bind_material(renderer *renderer, frame *frame, queue *queue) {
    /* The matrix is unused, since the frame's uniform block already has the real one. */
    const pass pass = renderer_host_pass(frame, GLM_MAT4_IDENTITY);
    TRY(renderer_set_brdf_table(renderer, queue));
    TRY(draw_data_upload_materials(&renderer->draw_data, queue, &frame->stats));
    return passes_bind(&renderer->passes, &pass, frame, queue);
}

hm_status renderer_bind(renderer *renderer, instance *instance, const float *transform, report *report) {
    gpu *gpu = renderer->gpu;
    TRY(renderer_check_binding(renderer, true));
    scene_item item = {.instance = instance};
    TRY(scene_place(&item, transform));
    scene alone = {.items = {&item, 1, 1}};
    frame *frame = &renderer->bound;
    frame->scene = &alone;
    frame->report = report;
    queue queue = {.host = gpu->host};
    hm_status status = renderer_queue(renderer, frame, &queue);
    if (status == HM_OK && (status = gpu->api->begin(gpu)) == HM_OK)
        status = gpu_finish(gpu, bind_material(renderer, frame, &queue));
    frame->scene = NULL;
    queue_free(&queue);
    return status;
}

hm_status renderer_end_binding(renderer *renderer, hm_render_stats *stats) {
    gpu *gpu = renderer->gpu;
    TRY(renderer_check_binding(renderer, true));
    renderer_end_frame(renderer, &renderer->bound);
    gpu->api->set_host_drawing(gpu, false);
    *stats = renderer->bound.stats;
    object_release(renderer->bound.environment);
    host_free(gpu->host, renderer->bound_cache_folder);
    renderer->bound_cache_folder = NULL;
    renderer->is_binding = false;
    return HM_OK;
}

/* Implements the calls that draw. */
#include "api/devices.h"
#include "api/render_desc.h"

typedef enum purpose { FOR_IMAGE, FOR_WARM_UP, FOR_SUBMITTING, FOR_BINDING } purpose;

/* Finds or builds the frame's scene. The caller must release frame->scene, even after a failure. */
static hm_status read_scene(hm_context *context, const hm_render_desc *desc, purpose purpose, frame *frame) {
    mesh *subject = NULL;
    if (purpose == FOR_BINDING) {
        if (!(frame->scene = scene_create(&context->host)))
            return FAIL_MEMORY();
    } else if (desc->scene.id) {
        GET(scene, scene, HANDLE_SCENE, desc->scene);
        frame->scene = object_retain(scene);
    } else {
        GET(instance, instance, HANDLE_INSTANCE, desc->instance);
        TRY(api_find_mesh(context, desc->mesh, desc->shape, &frame->target, &subject));
        if (!(frame->scene = scene_create(&context->host)))
            return FAIL_MEMORY();
        TRY(scene_add(frame->scene, subject, instance, NULL));
    }
    return preview_set_up(&context->preview, frame, subject, desc->ground != 0);
}

static hm_status draw(hm_device *device, const hm_render_desc *desc, purpose purpose, frame *frame) {
    hm_context *context = device->context;
    report *shared;
    TRY(api_get_report(context, desc->report, &shared));
    if (desc->environment.id) {
        GET(environment, environment, HANDLE_ENVIRONMENT, desc->environment);
        frame->environment = environment;
    }
    frame->reloads = context->watcher.thread ? &context->watcher.report : NULL;
    TRY(read_scene(context, desc, purpose, frame));
    if (purpose == FOR_BINDING)
        return renderer_begin_binding(device->renderer, frame);
    object_retain(frame->environment);
    hm_status status = devices_draw(device, frame);
    object_release(frame->environment);
    if (frame->report->errors)
        api_merge_report(context, desc->report, frame->report);
    return status;
}

static hm_status use_host_target(const hm_device *device, frame *frame) {
    TRY(devices_check_hosted(device));
    gpu *gpu = device->gpu;
    gpu_texture_desc target;
    gpu->api->describe_host_target(gpu, &target);
    frame->target = (image){NULL, target.width, target.height, 4, HM_SAMPLE_U8};
    frame->host_samples = target.samples;
    frame->uses_host_target = true;
    return HM_OK;
}

static hm_status render(hm_device *device, const hm_render_desc *given, const hm_image *target,
                        purpose purpose, hm_render_stats *stats) {
    hm_render_desc desc;
    report report;
    frame frame = {.report = &report, .is_warm_up = purpose == FOR_WARM_UP};
    TRY(devices_check(device));
    TRY(render_desc_read(given, &desc, &frame));
    TRY(purpose < FOR_SUBMITTING ? render_desc_read_target(target, &frame) : use_host_target(device, &frame));
    if (purpose == FOR_BINDING && !frame.has_projection)
        return FAIL_NULL(clip_from_world);

    hm_context *context = device->context;
    report_init(&report, &context->host);
    os_monitor_enter(context->lock);
    hm_status status = draw(device, &desc, purpose, &frame);
    object_release(frame.scene);
    os_monitor_leave(context->lock);
    report_free(&report);
    return status == HM_OK && stats ? WRITE_STRUCT(stats, &frame.stats) : status;
}

hm_status hm_render(hm_device *device, const hm_render_desc *desc, const hm_image *target,
                    hm_render_stats *stats) {
    return render(device, desc, target, FOR_IMAGE, stats);
}

/* It draws a tiny image, since drivers put off most of their compiling until the first draw. */
hm_status hm_warm_up(hm_device *device, const hm_render_desc *desc, hm_render_stats *stats) {
    uint8_t pixels[8][8][4];
    const hm_image target = {.struct_size = sizeof target, .pixels = pixels, .width = 8, .height = 8};
    return render(device, desc, &target, FOR_WARM_UP, stats);
}

hm_status hm_submit(hm_device *device, const hm_render_desc *desc, hm_render_stats *stats) {
    return render(device, desc, NULL, FOR_SUBMITTING, stats);
}

hm_status hm_frame_begin(hm_device *device, const hm_render_desc *desc) {
    return render(device, desc, NULL, FOR_BINDING, NULL);
}

static hm_status bind(hm_device *device, hm_instance handle, const float *transform) {
    hm_context *context = device->context;
    GET(instance, instance, HANDLE_INSTANCE, handle);
    TRY(devices_check_hosted(device));
    report report;
    report_init(&report, &context->host);
    hm_status status = renderer_bind(device->renderer, object_retain(instance), transform, &report);
    object_release(instance);
    report_free(&report);
    return status;
}

hm_status hm_bind(hm_device *device, hm_instance instance, const float *transform) {
    TRY(devices_check(device));
    return LOCKED(device->context, bind(device, instance, transform));
}

hm_status hm_frame_end(hm_device *device, hm_render_stats *stats) {
    hm_render_stats known;
    TRY(devices_check_hosted(device));
    TRY(LOCKED(device->context, renderer_end_binding(device->renderer, &known)));
    return stats ? WRITE_STRUCT(stats, &known) : HM_OK;
}

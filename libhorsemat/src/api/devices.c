/* Implements devices, and chooses between the CPU backend and a driver for each frame. */
#include "api/devices.h"

#include "gpu/adapters.h"

hm_status devices_check(const hm_device *device) {
    REQUIRE(device);
    TRY(adapters_check_process());
    return device->context->is_destroyed ? FAIL(HM_ERROR_INVALID_HANDLE, "the device's context is destroyed")
                                         : HM_OK;
}

static hm_status list(hm_context *context, hm_blob *out) {
    buffer json = {.host = &context->host};
    return api_add_blob(context, adapters_list(&context->host, &json), &json, out);
}

hm_status hm_device_list(hm_context *context, hm_blob *json) {
    TRY(adapters_check_process());
    return LOCKED(context, list(context, json));
}

hm_status devices_check_hosted(const hm_device *device) {
    TRY(devices_check(device));
    return !device->cpu && device->gpu->is_hosted
               ? HM_OK
               : FAIL(HM_ERROR_UNSUPPORTED, "this needs a device that was made with a gl_loader");
}

static hm_status open_driver(hm_device *device, const hm_device_desc *desc) {
    gpu *gpu;
    TRY(adapters_open(&device->context->host, desc, &gpu));
    TRY(renderer_create(gpu, device->context->lock, &device->renderer));
    device->gpu = gpu;
    return HM_OK;
}

static hm_status open_renderers(hm_device *device, const hm_device_desc *desc) {
    const adapter_choice choice = adapters_choose(desc);
    if (choice == CHOOSES_DRIVER)
        return open_driver(device, desc);
    if (choice == CHOOSES_EITHER && os_may_have_gpu()) {
        hm_status status = open_driver(device, desc);
        if (status == HM_OK ? !device->gpu->adapter.is_software : status != HM_ERROR_NO_DEVICE)
            return status;
    }
    device->is_cpu_only = choice == CHOOSES_CPU;
    return cpu_renderer_create(&device->context->host, device->context->lock, &device->cpu);
}

static void free_device(hm_device *device) {
    if (device->cpu)
        cpu_renderer_destroy(device->cpu);
    if (device->renderer)
        renderer_destroy(device->renderer);
    host_free(&device->context->host, device);
}

hm_status devices_draw(hm_device *device, frame *frame) {
    const char *obstacle = NULL;
    if (device->cpu) {
        TRY(cpu_renderer_draw(device->cpu, frame, &obstacle));
        if (!obstacle)
            return HM_OK;
    }
    if (device->is_cpu_only)
        return FAIL(HM_ERROR_UNSUPPORTED, "the CPU backend cannot draw %s; that needs a graphics driver",
                    obstacle);
    hm_status status = device->renderer ? HM_OK : open_driver(device, &(hm_device_desc){0});
    if (status == HM_ERROR_NO_DEVICE)
        return FAIL(status, "the CPU backend cannot draw %s, and %s", obstacle, status_message());
    return status == HM_OK ? renderer_draw(device->renderer, frame) : status;
}

hm_status devices_bake(hm_device *device, frame *frame, const bake_job *job) {
    if (device->is_cpu_only)
        return FAIL(HM_ERROR_UNSUPPORTED, "the CPU backend cannot bake; that needs a graphics driver");
    hm_status status = device->renderer ? HM_OK : open_driver(device, &(hm_device_desc){0});
    if (status == HM_ERROR_NO_DEVICE)
        return FAIL(status, "baking needs a graphics driver, and %s", status_message());
    return status == HM_OK ? renderer_bake(device->renderer, frame, job) : status;
}

static hm_status create(hm_context *context, const hm_device_desc *given, hm_device **out) {
    hm_device_desc desc;
    REQUIRE(out);
    TRY(READ_STRUCT(given, &desc));
    hm_device *device = host_alloc(&context->host, sizeof *device);
    if (!device)
        return FAIL_MEMORY();
    device->context = context;
    hm_status status = open_renderers(device, &desc);
    if (status != HM_OK) {
        free_device(device);
        return status;
    }
    device->next = context->devices;
    context->devices = *out = device;
    context->users++;
    return HM_OK;
}

hm_status hm_device_create(hm_context *context, const hm_device_desc *desc, hm_device **device) {
    TRY(adapters_check_process());
    return LOCKED(context, create(context, desc, device));
}

hm_status hm_device_describe(hm_device *device, hm_blob *json) {
    TRY(devices_check(device));
    hm_context *context = device->context;
    buffer text = {.host = &context->host};
    const gpu_adapter adapter = device->cpu ? adapters_cpu() : device->gpu->adapter;
    adapters_describe(&adapter, NULL, &text);
    os_monitor_enter(context->lock);
    return api_leave(context, api_add_blob(context, HM_OK, &text, json));
}

static hm_status trim(hm_device *device) {
    if (device->cpu)
        cpu_renderer_trim(device->cpu);
    return device->renderer ? renderer_trim(device->renderer) : HM_OK;
}

hm_status hm_device_trim(hm_device *device) {
    TRY(devices_check(device));
    return LOCKED(device->context, trim(device));
}

hm_status hm_device_destroy(hm_device *device) {
    REQUIRE(device);
    TRY(adapters_check_process());
    hm_context *context = device->context;
    os_monitor_enter(context->lock);
    while (device->is_compiling)
        os_monitor_wait(context->lock);
    hm_device **link = &context->devices;
    while (*link != device)
        link = &(*link)->next;
    *link = device->next;
    free_device(device);
    api_leave_and_release(context);
    return HM_OK;
}

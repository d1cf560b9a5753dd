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

static hm_status create(hm_context *context, const hm_device_desc *given, hm_device **out) {
    hm_device_desc desc;
    hm_device device = {.context = context, .next = context->devices};
    REQUIRE(out);
    TRY(READ_STRUCT(given, &desc));
    TRY(adapters_open(&context->host, &desc, &device.gpu));
    TRY(renderer_create(device.gpu, context->lock, &device.renderer));
    if (!(*out = host_alloc(&context->host, sizeof device))) {
        renderer_destroy(device.renderer);
        return FAIL_MEMORY();
    }
    **out = device;
    context->devices = *out;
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
    adapters_describe(&device->gpu->adapter, NULL, &text);
    os_monitor_enter(context->lock);
    return api_leave(context, api_add_blob(context, HM_OK, &text, json));
}

hm_status hm_device_trim(hm_device *device) {
    TRY(devices_check(device));
    return LOCKED(device->context, renderer_trim(device->renderer));
}

hm_status hm_device_destroy(hm_device *device) {
    REQUIRE(device);
    TRY(adapters_check_process());
    hm_context *context = device->context;
    os_monitor_enter(context->lock);
    hm_device **link = &context->devices;
    while (*link != device)
        link = &(*link)->next;
    *link = device->next;
    renderer_destroy(device->renderer);
    host_free(&context->host, device);
    api_leave_and_release(context);
    return HM_OK;
}

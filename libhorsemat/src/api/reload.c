/* Implements the hot reload calls, on asset/watcher.h. */
#include "api/devices.h"

enum { DEFAULT_MILLISECONDS = 100 };

/* Compiles a reloaded shader on each headless device. A device in the host's context is skipped, since only
   the host's thread may use it. */
static void compile_on_devices(void *user, const shader *old, const shader *fresh, report *report) {
    hm_context *context = user;
    for (hm_device *device = context->devices; device; device = device->next) {
        if (!device->gpu || device->gpu->is_hosted)
            continue;
        device->is_compiling = true;
        renderer_recompile(device->renderer, old, fresh, context->lock, report);
        device->is_compiling = false;
        os_monitor_wake_all(context->lock);
    }
}

static hm_status start(hm_context *context, uint32_t milliseconds) {
    context->watcher.verify = compile_on_devices;
    context->watcher.user = context;
    return watcher_start(&context->watcher, milliseconds ? milliseconds : DEFAULT_MILLISECONDS);
}

hm_status hm_reload_start(hm_context *context, uint32_t milliseconds) {
    return LOCKED(context, start(context, milliseconds));
}

static hm_status stop(hm_context *context) {
    watcher_stop(&context->watcher);
    return HM_OK;
}

hm_status hm_reload_stop(hm_context *context) {
    return LOCKED(context, stop(context));
}

static hm_status apply(hm_context *context, hm_report handle, size_t *changed) {
    report *report;
    TRY(api_get_report(context, handle, &report));
    uint32_t count = watcher_apply(&context->watcher, report);
    if (changed)
        *changed = count;
    return HM_OK;
}

hm_status hm_reload_apply(hm_context *context, hm_report report, size_t *changed) {
    return LOCKED(context, apply(context, report, changed));
}

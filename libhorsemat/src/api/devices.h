#pragma once

#include "api/api.h"
#include "render/cpu_renderer.h"
#include "render/renderer.h"

struct hm_device {
    hm_context *context;
    cpu_renderer *cpu; /* if it is not NULL, it draws what it can */
    bool is_cpu_only;
    gpu *gpu; /* owned by the renderer; beside a `cpu`, both are NULL until a frame needs them */
    renderer *renderer;
    bool is_compiling; /* the watcher uses it without the lock, so hm_device_destroy must wait */
    hm_device *next;
};

/* Checks that the device may still be used by calls other than hm_device_destroy. */
hm_status devices_check(const hm_device *device);

/* Draws an image or a warm-up, on the CPU or through the driver. The lock is held, as for renderer_draw. */
hm_status devices_draw(hm_device *device, frame *frame);

/* Bakes through the driver, which is opened if need be. The lock is held, as for renderer_bake. */
hm_status devices_bake(hm_device *device, frame *frame, const bake_job *job);

/* Checks that the device is in the host's context. */
hm_status devices_check_hosted(const hm_device *device);

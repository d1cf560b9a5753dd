/* Defines a device, and declares what the calls that draw and bake share. */
#pragma once

#include "api/api.h"
#include "render/cpu_renderer.h"
#include "render/renderer.h"

struct hm_device {
    hm_context *context;
    cpu_renderer *cpu; /* if not NULL, it draws every frame that it supports */
    bool is_cpu_only;
    /* The renderer owns the gpu. If there is a `cpu`, both are NULL until a frame needs a driver. */
    gpu *gpu;
    renderer *renderer;
    bool is_compiling; /* hot reload is using it without the lock, so hm_device_destroy must wait */
    hm_device *next;
};

/* Checks that the device is usable: it is not NULL, its context is alive, and the process has not forked. */
hm_status devices_check(const hm_device *device);

/* Draws a frame on the CPU or through the driver. The caller holds the lock, as for renderer_draw. */
hm_status devices_draw(hm_device *device, frame *frame);

/* Bakes through the driver, which it opens if necessary. The caller holds the lock, as for renderer_bake. */
hm_status devices_bake(hm_device *device, frame *frame, const bake_job *job);

/* Checks that the device is usable, and was created in the host's OpenGL context. */
hm_status devices_check_hosted(const hm_device *device);

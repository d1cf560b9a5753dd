#pragma once

#include "api/api.h"
#include "render/renderer.h"

struct hm_device {
    hm_context *context;
    gpu *gpu; /* owned by the renderer */
    renderer *renderer;
    hm_device *next;
};

/* Checks that the device may still be used by calls other than hm_device_destroy. */
hm_status devices_check(const hm_device *device);

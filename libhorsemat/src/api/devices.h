#pragma once

#include "api/api.h"
#include "render/renderer.h"

struct hm_device {
    hm_context *context;
    gpu *gpu; /* the renderer's */
    renderer *renderer;
    hm_device *next;
};

/* Whether calls other than hm_device_destroy may use it. */
hm_status devices_check(const hm_device *device);

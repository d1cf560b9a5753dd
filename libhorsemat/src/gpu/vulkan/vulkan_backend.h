/* The Vulkan 1.3 backend. The loader is opened at run time, so nothing else needs it installed. */
#pragma once

#include "gpu/gpu.h"

#define VULKAN_BACKEND_INSTALL_HINT                                          \
    "Install a GPU's Vulkan driver, or Mesa, which also draws on the CPU:\n" \
    "  Debian, Ubuntu: apt install mesa-vulkan-drivers"

/* How many devices there are to try, best first. With none it is 1, which then says why. */
uint32_t vulkan_backend_count(void);

/* Names the backend and platform in `adapter` even when it fails. */
hm_status vulkan_backend_open(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out);

/* Implements the Vulkan 1.3 backend. The loader is opened at run time, so the rest of horsemat works without
   it. */
#pragma once

#include "gpu/gpu.h"

#ifdef _WIN32
#define VULKAN_BACKEND_INSTALL_HINT "Install the driver from the maker of the GPU."
#else
#define VULKAN_BACKEND_INSTALL_HINT                                          \
    "Install a GPU's Vulkan driver, or Mesa, which also draws on the CPU:\n" \
    "  Debian, Ubuntu: apt install mesa-vulkan-drivers"
#endif

/* Returns the number of physical devices, which are numbered best first. It returns 1 if there are none, so
   that vulkan_backend_open can report why. */
uint32_t vulkan_backend_count(void);

/* Opens a device. It sets the backend and platform in `adapter` even when it fails. */
hm_status vulkan_backend_open(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out);

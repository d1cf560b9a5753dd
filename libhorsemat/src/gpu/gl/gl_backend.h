/* Implements the OpenGL 3.3 backend. Its libraries are loaded at run time, so the rest of horsemat works
   without them. */
#pragma once

#include "gpu/gpu.h"

#ifdef _WIN32
#define GL_BACKEND_INSTALL_HINT "Install the driver from the maker of the GPU."
#else
#define GL_BACKEND_INSTALL_HINT                                              \
    "Install a GPU's OpenGL driver, or Mesa, which also draws on the CPU:\n" \
    "  Debian, Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri\n"   \
    "  Fedora:         dnf install mesa-libEGL mesa-dri-drivers\n"           \
    "  macOS:          brew install glfw"
#endif

/* Returns the number of ways to create a context, which are numbered best first. */
uint32_t gl_backend_count(void);

/* Opens a device. It sets the backend and platform in `adapter` even when it fails. */
hm_status gl_backend_open(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out);

/* Opens a device in the host's current context. */
hm_status gl_backend_adopt(const host *host, const hm_device_desc *desc, gpu **out);

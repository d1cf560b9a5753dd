/* Implements the Direct3D 12 backend, on Windows only. The system's DLLs are opened at run time. */
#pragma once

#include "gpu/gpu.h"

/* Returns the number of adapters: the hardware ones, fastest first, and then WARP. It returns 1 if there are
   none, so that d3d12_backend_open can report why. */
uint32_t d3d12_backend_count(void);

/* Opens a device. It sets the backend and platform in `adapter` even when it fails. */
hm_status d3d12_backend_open(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out);

/* Finds and opens devices of every backend. */
#pragma once

#include "gpu/gpu.h"

/* Opens the device that the descriptor asks for. */
hm_status adapters_open(const host *host, const hm_device_desc *desc, gpu **out);

/* These write the JSON of hm_device_list, and one entry of it. */
hm_status adapters_list(const host *host, buffer *json);
void adapters_describe(const gpu_adapter *adapter, const char *error, buffer *json);

/* Fails in a process that was forked after any device was opened. Drivers do not survive fork: their threads
   are gone, and a child that calls them hangs. */
hm_status adapters_check_process(void);

/* Finding and opening devices, whatever their backend. */
#pragma once

#include "gpu/gpu.h"

/* `wanted` is as hm_device_desc's adapter. */
hm_status adapters_open(const host *host, const hm_device_desc *desc, gpu **out);

/* As hm_device_list, and one entry of it. */
hm_status adapters_list(const host *host, buffer *json);
void adapters_describe(const gpu_adapter *adapter, const char *error, buffer *json);

/* Drivers do not survive fork: their threads are gone, and a child that calls them hangs. This fails in a
   process that was forked after any device was opened. */
hm_status adapters_check_process(void);

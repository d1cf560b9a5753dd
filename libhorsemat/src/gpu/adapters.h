/* Finds and opens devices of every backend. */
#pragma once

#include "gpu/gpu.h"

/* Says what draws the frames of a device. */
typedef enum adapter_choice {
    CHOOSES_DRIVER,
    CHOOSES_CPU,
    CHOOSES_EITHER, /* a hardware GPU; or with none, the CPU where it can, and a software driver for the rest
                     */
} adapter_choice;

adapter_choice adapters_choose(const hm_device_desc *desc);

/* Returns the entry for the CPU backend, which has no driver to open. */
gpu_adapter adapters_cpu(void);

/* Opens the device that the descriptor asks for. */
hm_status adapters_open(const host *host, const hm_device_desc *desc, gpu **out);

/* These write the JSON of hm_device_list, and one entry of it. */
hm_status adapters_list(const host *host, buffer *json);
void adapters_describe(const gpu_adapter *adapter, const char *error, buffer *json);

/* Fails in a process that was forked after any device was opened. Drivers do not survive fork: their threads
   are gone, and a child that calls them hangs. */
hm_status adapters_check_process(void);

/* Finds and opens devices of every backend. */
#pragma once

#include "gpu/gpu.h"

/* Says whether a device draws with a graphics driver or with the CPU backend. */
typedef enum adapter_choice {
    CHOOSES_DRIVER,
    CHOOSES_CPU,
    /* Prefers a hardware GPU. Without one, the CPU backend draws the frames that it supports, and a software
       driver draws the rest. */
    CHOOSES_EITHER,
} adapter_choice;

adapter_choice adapters_choose(const hm_device_desc *desc);

/* Returns the entry for the CPU backend, which has no driver to open. */
gpu_adapter adapters_cpu(void);

/* Opens the device that the descriptor asks for. */
hm_status adapters_open(const host *host, const hm_device_desc *desc, gpu **out);

/* adapters_list writes the JSON array of hm_device_list, and adapters_describe writes one of its entries. */
hm_status adapters_list(const host *host, buffer *json);
void adapters_describe(const gpu_adapter *adapter, const char *error, buffer *json);

/* Fails in a process that was forked after any device was opened. Drivers do not survive fork: their threads
   are gone, and a child that calls them hangs. */
hm_status adapters_check_process(void);

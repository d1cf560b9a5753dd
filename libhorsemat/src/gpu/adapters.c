#include "gpu/adapters.h"

#include "core/json_write.h"
#include "core/names.h"
#include "core/os.h"
#include "gpu/gl/gl_backend.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ALIGNMENT = 4096 };

/* Process-wide, like the drivers' own state. */
static atomic_long process_with_drivers;

hm_status adapters_check_process(void) {
    long first = atomic_load(&process_with_drivers);
    if (first == 0 || first == os_process_id())
        return HM_OK;
    return FAIL(
        HM_ERROR_FORKED,
        "this process was forked from one that had used the graphics driver, and would hang in it; spawn "
        "workers instead (in Python: multiprocessing.get_context(\"spawn\"))");
}

static hm_status claim_process(void) {
    TRY(adapters_check_process());
    atomic_store(&process_with_drivers, os_process_id());
    return HM_OK;
}

static bool contains_folded(const char *text, const char *part) {
    for (size_t start = 0; text[start]; start++) {
        size_t i = 0;
        while (part[i] && names_lower(text[start + i]) == names_lower(part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

static bool is_index(const char *wanted) {
    return wanted && wanted[strspn(wanted, "0123456789")] == '\0';
}

/* Opens the first adapter that will do, and notes each that will not in `attempts`. */
static hm_status try_each(const host *host, const char *wanted, buffer *attempts, gpu **out) {
    for (uint32_t index = 0, count = gl_backend_count(); index < count; index++) {
        if (is_index(wanted) && strtoul(wanted, NULL, 10) != index)
            continue;
        gpu_adapter adapter = {.index = index};
        hm_status status = gl_backend_open(host, index, &adapter, out);
        if (status == HM_ERROR_OUT_OF_MEMORY)
            return status;
        if (status == HM_OK && (!wanted || is_index(wanted) || contains_folded(adapter.name, wanted)))
            return HM_OK;
        if (status == HM_OK)
            (*out)->api->close(*out);
        buffer_format(attempts, "\n  %u. %s: %s", index, adapter.platform,
                      status == HM_OK ? adapter.name : status_message());
    }
    *out = NULL;
    if (wanted)
        return FAIL(HM_ERROR_NO_DEVICE, "no graphics device matches \"%s\"; `horsemat doctor` lists them%s",
                    wanted, buffer_text(attempts));
    return FAIL(HM_ERROR_NO_DEVICE, "no graphics device could be opened. Tried:%s\n" GL_BACKEND_INSTALL_HINT,
                buffer_text(attempts));
}

hm_status adapters_open(const host *host, const hm_device_desc *desc, gpu **out) {
    if (desc->backend != HM_BACKEND_DEFAULT && desc->backend != HM_BACKEND_GL)
        return FAIL(HM_ERROR_UNSUPPORTED, "there is no backend %d", (int)desc->backend);
    if (desc->block_alignment > LARGEST_ALIGNMENT || desc->block_alignment & (desc->block_alignment - 1))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "a block alignment is a power of two, up to %d",
                    LARGEST_ALIGNMENT);
    TRY(claim_process());
    buffer attempts = {.host = host};
    const char *wanted = desc->adapter && *desc->adapter ? desc->adapter : NULL;
    hm_status status =
        desc->gl_loader ? gl_backend_adopt(host, desc, out) : try_each(host, wanted, &attempts, out);
    buffer_free(&attempts);
    if (status == HM_OK)
        (*out)->limits.block_alignment = MAX(MAX((*out)->limits.block_alignment, desc->block_alignment), 16);
    return status;
}

void adapters_describe(const gpu_adapter *adapter, const char *error, buffer *json) {
    json_open(json, NULL, '{');
    json_put_integer(json, "index", adapter->index);
    json_put_string(json, "backend", adapter->backend);
    json_put_string(json, "platform", adapter->platform);
    if (error) {
        json_put_string(json, "error", error);
    } else {
        json_put_string(json, "name", adapter->name);
        json_put_string(json, "version", adapter->version);
        json_put_bool(json, "software", adapter->is_software);
    }
    json_close(json, '}');
}

hm_status adapters_list(const host *host, buffer *json) {
    TRY(claim_process());
    json_open(json, NULL, '[');
    for (uint32_t index = 0, count = gl_backend_count(); index < count; index++) {
        gpu_adapter adapter = {.index = index};
        gpu *gpu;
        hm_status status = gl_backend_open(host, index, &adapter, &gpu);
        adapters_describe(&adapter, status == HM_OK ? NULL : status_message(), json);
        if (status == HM_OK)
            gpu->api->close(gpu);
    }
    json_close(json, ']');
    return HM_OK;
}

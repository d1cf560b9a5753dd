#include "gpu/adapters.h"

#include "core/json_write.h"
#include "core/names.h"
#include "core/os.h"
#include "cpu/kernels.h"
#include "gpu/d3d12/d3d12_backend.h"
#include "gpu/gl/gl_backend.h"
#include "gpu/vulkan/vulkan_backend.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* OpenGL and Vulkan both guarantee a fragment shader this many texture units. */
enum { MIN_TEXTURE_UNITS = 16 };

/* Adapters are numbered consecutively across these backends, and are tried in that order. */
static const struct backend {
    hm_backend name;
    uint32_t (*count)(void);
    hm_status (*open)(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out);
    const char *install_hint;
} BACKENDS[] = {
    {HM_BACKEND_GL, gl_backend_count, gl_backend_open, GL_BACKEND_INSTALL_HINT},
#ifdef _WIN32
    {HM_BACKEND_D3D12, d3d12_backend_count, d3d12_backend_open, "It is a part of Windows 10 and later."},
#endif
    {HM_BACKEND_VULKAN, vulkan_backend_count, vulkan_backend_open, VULKAN_BACKEND_INSTALL_HINT},
};

static const struct backend *find_backend(hm_backend name) {
    for (size_t i = 0; i < COUNT_OF(BACKENDS); i++)
        if (BACKENDS[i].name == name)
            return &BACKENDS[i];
    return NULL;
}

/* The id of the first process that used a driver. It is process-wide, like the drivers' own state. */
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

static hm_status register_process(void) {
    TRY(adapters_check_process());
    atomic_store(&process_with_drivers, os_process_id());
    return HM_OK;
}

static bool contains_ignoring_case(const char *text, const char *part) {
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
    return wanted && *wanted && wanted[strspn(wanted, "0123456789")] == '\0';
}

/* Opens one adapter. If that fails, or the adapter is not the wanted one, this appends the reason to
   `attempts` and returns HM_ERROR_NO_DEVICE. */
static hm_status try_adapter(const host *host, const struct backend *backend, uint32_t index,
                             gpu_adapter adapter, const char *wanted, buffer *attempts, gpu **out) {
    if (is_index(wanted) && strtol(wanted, NULL, 10) != adapter.index)
        return HM_ERROR_NO_DEVICE;
    hm_status status = backend->open(host, index, &adapter, out);
    if (status == HM_ERROR_OUT_OF_MEMORY ||
        (status == HM_OK && (!wanted || is_index(wanted) || contains_ignoring_case(adapter.name, wanted))))
        return status;
    if (status == HM_OK)
        (*out)->api->close(*out);
    buffer_format(attempts, "\n  %d. %s: %s", adapter.index, adapter.platform,
                  status == HM_OK ? adapter.name : status_message());
    return HM_ERROR_NO_DEVICE;
}

/* Opens the first adapter that works and matches `wanted`. The drivers of later backends are not loaded once
   one is found. */
static hm_status open_first_match(const host *host, hm_backend name, const char *wanted, buffer *attempts,
                                  gpu **out) {
    uint32_t first = 0;
    const struct backend *named = find_backend(name),
                         *last = named ? named : &BACKENDS[COUNT_OF(BACKENDS) - 1];
    for (const struct backend *each = BACKENDS; each <= last; each++) {
        uint32_t count = each->count();
        for (uint32_t i = 0; i < count && (!name || each->name == name); i++) {
            hm_status status = try_adapter(host, each, i, (gpu_adapter){.index = (int32_t)(first + i)},
                                           wanted, attempts, out);
            if (status != HM_ERROR_NO_DEVICE)
                return status;
        }
        first += count;
    }
    *out = NULL;
    if (wanted)
        return FAIL(HM_ERROR_NO_DEVICE, "no graphics device matches \"%s\"; `horsemat doctor` lists them%s",
                    wanted, buffer_text(attempts));
    return FAIL(HM_ERROR_NO_DEVICE, "no graphics device could be opened. Tried:%s\n%s", buffer_text(attempts),
                (named ? named : BACKENDS)->install_hint);
}

gpu_adapter adapters_cpu(void) {
    gpu_adapter cpu = {-1, "cpu", "no driver", .is_software = true};
    const cpu_kernels *kernels = cpu_kernels_best();
    (void)snprintf(cpu.name, sizeof cpu.name, "horsemat CPU (%s)", kernels ? kernels->name : "not built");
    (void)snprintf(cpu.version, sizeof cpu.version, "%d.%d", HM_VERSION_MAJOR, HM_VERSION_MINOR);
    return cpu;
}

adapter_choice adapters_choose(const hm_device_desc *desc) {
    if (desc->gl_loader || (desc->backend != HM_BACKEND_DEFAULT && desc->backend != HM_BACKEND_CPU))
        return CHOOSES_DRIVER;
    if (desc->backend == HM_BACKEND_CPU)
        return CHOOSES_CPU;
    if (!desc->adapter || !*desc->adapter)
        return CHOOSES_EITHER;
    bool names_cpu = strcmp(desc->adapter, "-1") == 0 ||
                     (!is_index(desc->adapter) && contains_ignoring_case(adapters_cpu().name, desc->adapter));
    return names_cpu ? CHOOSES_CPU : CHOOSES_DRIVER;
}

/* Lowers the driver's limits where using them would be slow, and where environment variables ask for it. */
static void adjust_limits(gpu *gpu) {
    gpu_limits *limits = &gpu->limits;
    limits->block_alignment = MAX(limits->block_alignment, VEC4_SIZE);
    /* A software driver decompresses a block at every texel fetch, which is far slower than decompressing the
       texture once. */
    const char *compressed = os_variable("HORSEMAT_COMPRESSED_TEXTURES");
    if (compressed ? strcmp(compressed, "0") == 0 : gpu->adapter.is_software)
        limits->block_formats = limits->srgb_block_formats = 0;
    const char *units = os_variable("HORSEMAT_TEXTURE_UNITS");
    long wanted = is_index(units) ? strtol(units, NULL, 10) : LONG_MAX;
    limits->textures = (uint32_t)MIN(MAX(wanted, MIN_TEXTURE_UNITS), (long)limits->textures);
}

hm_status adapters_open(const host *host, const hm_device_desc *desc, gpu **out) {
    if ((unsigned)desc->backend > HM_BACKEND_D3D12)
        return FAIL(HM_ERROR_UNSUPPORTED, "there is no backend %d", (int)desc->backend);
    if (desc->gl_loader && desc->backend > HM_BACKEND_GL)
        return FAIL(HM_ERROR_UNSUPPORTED, "only OpenGL can draw in a host's context");
    if (desc->backend == HM_BACKEND_D3D12 && !find_backend(desc->backend))
        return FAIL(HM_ERROR_NO_DEVICE, "only Windows has Direct3D 12");
    TRY(register_process());
    buffer attempts = {.host = host};
    const char *wanted = desc->adapter && *desc->adapter ? desc->adapter : NULL;
    hm_status status = desc->gl_loader ? gl_backend_adopt(host, desc, out)
                                       : open_first_match(host, desc->backend, wanted, &attempts, out);
    buffer_free(&attempts);
    if (status == HM_OK)
        adjust_limits(*out);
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
    TRY(register_process());
    json_open(json, NULL, '[');
    int32_t index = 0;
    for (const struct backend *each = BACKENDS; each != BACKENDS + COUNT_OF(BACKENDS); each++)
        for (uint32_t i = 0, count = each->count(); i < count; i++) {
            gpu_adapter adapter = {.index = index++};
            gpu *gpu;
            hm_status status = each->open(host, i, &adapter, &gpu);
            adapters_describe(&adapter, status == HM_OK ? NULL : status_message(), json);
            if (status == HM_OK)
                gpu->api->close(gpu);
        }
    const gpu_adapter cpu = adapters_cpu();
    adapters_describe(&cpu, NULL, json);
    json_close(json, ']');
    return HM_OK;
}

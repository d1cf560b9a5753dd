/* Opens and closes a device. */
#include "gpu/d3d12/d3d12_device.h"

#include "gpu/d3d12/d3d12_backend.h"

#include <stdio.h>

enum { TIER_1_SAMPLERS = 16 };

static void close_device(gpu *gpu) {
    d3d12_device *device = d3d12_of(gpu);
    d3d12_commands_close(device);
    explicit_destroy(gpu, device->dummy_block);
    explicit_close(gpu);
    d3d12_mips_close(device);
    d3d12_descriptors_close(device);
    d3d12_release(device->handle);
    d3d12_release(device->adapter);
    host_free(gpu->host, device);
}

static const gpu_api API = {
    .close = close_device,
    .begin = explicit_begin,
    .end = explicit_end,
    .buffer_create = d3d12_buffer_create,
    .buffer_write = d3d12_buffer_write,
    .texture_create = d3d12_texture_create,
    .texture_write = d3d12_texture_write,
    .texture_read = d3d12_texture_read,
    .texture_make_mips = d3d12_texture_make_mips,
    .sampler_create = d3d12_sampler_create,
    .program_create = explicit_program_create,
    .pipeline_create = d3d12_pipeline_create,
    .destroy = explicit_destroy,
    .program_prepare = d3d12_program_prepare,
    .program_compile = d3d12_program_compile,
    .pass_begin = d3d12_pass_begin,
    .set_pipeline = d3d12_set_pipeline,
    .set_bindings = d3d12_set_bindings,
    .draw = d3d12_draw,
    .pass_end = d3d12_pass_end,
    .texture_wrap = explicit_texture_wrap,
};

static const explicit_api EXPLICIT_API = {
    .run_commands = d3d12_run_commands,
    .wait_idle = d3d12_wait_idle,
    .resize_ring = d3d12_resize_ring,
    .reset_descriptors = d3d12_descriptors_reset,
    .block_create = d3d12_block_create,
    .block_free = d3d12_block_free,
};

/* Fills in the adapter's version and the device's limits. Feature level 11_0 guarantees all of these limits
   except the number of samplers. There are no geometry or tessellation stages, since SPIRV-Cross cannot
   translate them to HLSL. */
static void describe_device(d3d12_device *device, gpu_adapter *adapter) {
    D3D12_FEATURE_DATA_D3D12_OPTIONS options = {.ResourceBindingTier = D3D12_RESOURCE_BINDING_TIER_1};
    (void)ID3D12Device_CheckFeatureSupport(device->handle, D3D12_FEATURE_D3D12_OPTIONS, &options,
                                           sizeof options);
    (void)snprintf(adapter->version, sizeof adapter->version, "binding tier %d",
                   (int)options.ResourceBindingTier);
    device->base.adapter = *adapter;
    device->base.dialect =
        (dialect){.is_for_spirv = true, .remaps_depth = true, .flips_y = true, .writes_sample_mask = true};
    device->base.limits =
        (gpu_limits){.block_alignment = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT,
                     .texture_side = D3D12_REQ_TEXTURE2D_U_OR_V_DIMENSION,
                     .textures = options.ResourceBindingTier == D3D12_RESOURCE_BINDING_TIER_1
                                     ? TIER_1_SAMPLERS
                                     : FRAME_TEXTURE_COUNT + GPU_MAX_SET_TEXTURES,
                     .samples = 4,
                     .block_formats = d3d12_block_formats(false),
                     .srgb_block_formats = d3d12_block_formats(true),
                     .has_alpha_to_coverage = true};
}

static hm_status create_device_objects(d3d12_device *device, IDXGIAdapter1 *chosen, gpu_adapter *adapter) {
    os_function create_device, serialize, compile;
    IDXGIAdapter1_AddRef(chosen);
    device->adapter = chosen;
    d3d12_adapter_describe(chosen, adapter);
    TRY(d3d12_find_function("d3d12.dll", "D3D12CreateDevice", &create_device));
    TRY(d3d12_find_function("d3d12.dll", "D3D12SerializeRootSignature", &serialize));
    TRY(d3d12_find_function("d3dcompiler_47.dll", "D3DCompile", &compile));
    device->serialize = (signature_serializer *)serialize;
    device->compile = (pD3DCompile)compile;
    if (FAILED(((PFN_D3D12_CREATE_DEVICE)create_device)((IUnknown *)chosen, D3D_FEATURE_LEVEL_11_0,
                                                        &IID_ID3D12Device, (void **)&device->handle)))
        return FAIL(HM_ERROR_NO_DEVICE, "%s has no Direct3D 12 at feature level 11_0", adapter->name);
    describe_device(device, adapter);
    TRY(d3d12_commands_open(device));
    TRY(d3d12_descriptors_open(device));
    return d3d12_buffer_create(&device->base, GPU_UNIFORMS, 1, NULL, &device->dummy_block);
}

static hm_status open_device(d3d12_device *device, uint32_t index, gpu_adapter *adapter) {
    d3d12_adapters adapters;
    hm_status status = d3d12_adapters_list(&adapters);
    if (status == HM_OK)
        status = index < adapters.count ? create_device_objects(device, adapters.items[index], adapter)
                                        : FAIL(HM_ERROR_NO_DEVICE, "no adapter was found");
    d3d12_adapters_free(&adapters);
    return status;
}

uint32_t d3d12_backend_count(void) {
    d3d12_adapters adapters;
    (void)d3d12_adapters_list(&adapters);
    const uint32_t count = adapters.count;
    d3d12_adapters_free(&adapters);
    return MAX(count, 1);
}

hm_status d3d12_backend_open(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out) {
    adapter->backend = "d3d12";
    adapter->platform = "Direct3D 12";
    d3d12_device *device = host_alloc(host, sizeof *device);
    if (!device)
        return FAIL_MEMORY();
    device->shared = (explicit_gpu){{.api = &API, .host = host}, .api = &EXPLICIT_API};
    for (heap_kind kind = 0; kind < HEAP_KIND_COUNT; kind++)
        device->memory_pools[kind].kind = kind;
    hm_status status = open_device(device, index, adapter);
    if (status == HM_OK)
        *out = &device->base;
    else
        close_device(&device->base);
    return status;
}

/* Implements samplers, and writes and caches descriptors. A descriptor is overwritten only after the commands
   that read it have run. */
#include "gpu/d3d12/d3d12_device.h"

/* These are Direct3D's limits. */
enum { SAMPLERS_IN_A_HEAP = 2048, MAX_ANISOTROPY = 16 };

enum { VIEWS_IN_A_HEAP = 16384, DESCRIPTORS_IN_A_DRAW = SET_COUNT * GPU_MAX_SET_TEXTURES };

/* This calls through the vtable, because headers disagree on the C macro for a method that returns a
   struct. */
static D3D12_CPU_DESCRIPTOR_HANDLE cpu_start(ID3D12DescriptorHeap *heap) {
    D3D12_CPU_DESCRIPTOR_HANDLE start;
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &start);
    return start;
}

static D3D12_CPU_DESCRIPTOR_HANDLE cpu_handle(const descriptor_pool *pool, uint32_t index) {
    return (D3D12_CPU_DESCRIPTOR_HANDLE){cpu_start(pool->heaps.items[pool->current]).ptr +
                                         (size_t)index * pool->stride};
}

static D3D12_GPU_DESCRIPTOR_HANDLE gpu_handle(const descriptor_pool *pool, uint32_t index) {
    ID3D12DescriptorHeap *heap = pool->heaps.items[pool->current];
    D3D12_GPU_DESCRIPTOR_HANDLE start;
    heap->lpVtbl->GetGPUDescriptorHandleForHeapStart(heap, &start);
    return (D3D12_GPU_DESCRIPTOR_HANDLE){start.ptr + (uint64_t)index * pool->stride};
}

static hm_status create_heap(d3d12_device *device, D3D12_DESCRIPTOR_HEAP_DESC desc,
                             ID3D12DescriptorHeap **out) {
    return d3d12_status(
        ID3D12Device_CreateDescriptorHeap(device->handle, &desc, &IID_ID3D12DescriptorHeap, (void **)out),
        "create a descriptor heap");
}

static hm_status add_heap(d3d12_device *device, descriptor_pool *pool) {
    if (!ARRAY_RESERVE(device->base.host, pool->heaps, pool->heaps.count + 1))
        return FAIL_MEMORY();
    TRY(create_heap(device,
                    (D3D12_DESCRIPTOR_HEAP_DESC){pool->type, pool->capacity,
                                                 .Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE},
                    &pool->heaps.items[pool->heaps.count]));
    pool->heaps.count++;
    return HM_OK;
}

static hm_status open_pool(d3d12_device *device, descriptor_pool *pool, D3D12_DESCRIPTOR_HEAP_TYPE type,
                           uint32_t capacity) {
    *pool =
        (descriptor_pool){type, capacity, ID3D12Device_GetDescriptorHandleIncrementSize(device->handle, type),
                          .tables.host = device->base.host};
    return add_heap(device, pool);
}

hm_status d3d12_descriptors_open(d3d12_device *device) {
    TRY(open_pool(device, &device->views, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, VIEWS_IN_A_HEAP));
    TRY(open_pool(device, &device->samplers, D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, SAMPLERS_IN_A_HEAP));
    TRY(create_heap(device, (D3D12_DESCRIPTOR_HEAP_DESC){D3D12_DESCRIPTOR_HEAP_TYPE_RTV, .NumDescriptors = 1},
                    &device->color_view));
    return create_heap(device,
                       (D3D12_DESCRIPTOR_HEAP_DESC){D3D12_DESCRIPTOR_HEAP_TYPE_DSV, .NumDescriptors = 1},
                       &device->depth_view);
}

static void close_pool(const host *host, descriptor_pool *pool) {
    for (size_t i = 0; i < pool->heaps.count; i++)
        d3d12_release(pool->heaps.items[i]);
    host_free(host, pool->heaps.items);
    map_free(&pool->tables);
}

void d3d12_descriptors_close(d3d12_device *device) {
    close_pool(device->base.host, &device->views);
    close_pool(device->base.host, &device->samplers);
    d3d12_release(device->color_view);
    d3d12_release(device->depth_view);
}

static void start_heap(d3d12_device *device, descriptor_pool *pool, size_t index) {
    map_free(&pool->tables);
    pool->tables.host = device->base.host;
    pool->current = index;
    pool->used = 0;
    device->are_heaps_set = false;
}

void d3d12_descriptors_reset(gpu *gpu) {
    d3d12_device *device = d3d12_of(gpu);
    start_heap(device, &device->views, 0);
    start_heap(device, &device->samplers, 0);
}

static hm_status make_room(d3d12_device *device, descriptor_pool *pool) {
    if (pool->used + DESCRIPTORS_IN_A_DRAW <= pool->capacity)
        return HM_OK;
    if (pool->current + 1 == pool->heaps.count)
        TRY(add_heap(device, pool));
    start_heap(device, pool, pool->current + 1);
    return HM_OK;
}

hm_status d3d12_descriptors_reserve(d3d12_device *device) {
    TRY(make_room(device, &device->views));
    TRY(make_room(device, &device->samplers));
    if (!device->are_heaps_set) {
        ID3D12DescriptorHeap *heaps[] = {device->views.heaps.items[device->views.current],
                                         device->samplers.heaps.items[device->samplers.current]};
        COMMAND(device, SetDescriptorHeaps, 2, heaps);
        device->are_heaps_set = true;
        device->shared.dirty_sets = ~0U;
    }
    return HM_OK;
}

static D3D12_FILTER choose_filter(const gpu *gpu, const gpu_sampler_desc *desc) {
    const bool is_nearest = desc->filter == GPU_FILTER_NEAREST;
    if (desc->is_comparison)
        return is_nearest ? D3D12_FILTER_COMPARISON_MIN_MAG_MIP_POINT
                          : D3D12_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT;
    if (!desc->has_mips)
        return is_nearest ? D3D12_FILTER_MIN_MAG_MIP_POINT : D3D12_FILTER_MIN_MAG_LINEAR_MIP_POINT;
    if (is_nearest) /* the anisotropic filter always magnifies linearly */
        return D3D12_FILTER_MIN_LINEAR_MAG_POINT_MIP_LINEAR;
    return desc->anisotropy > 1 && !gpu->adapter.is_software ? D3D12_FILTER_ANISOTROPIC
                                                             : D3D12_FILTER_MIN_MAG_MIP_LINEAR;
}

static D3D12_SAMPLER_DESC describe_sampler(const gpu *gpu, const gpu_sampler_desc *desc) {
    static const D3D12_TEXTURE_ADDRESS_MODE WRAPS[] = {[GPU_WRAP_REPEAT] = D3D12_TEXTURE_ADDRESS_MODE_WRAP,
                                                       [GPU_WRAP_CLAMP] = D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
                                                       [GPU_WRAP_MIRROR] = D3D12_TEXTURE_ADDRESS_MODE_MIRROR};
    return (D3D12_SAMPLER_DESC){choose_filter(gpu, desc),
                                WRAPS[desc->wrap[0]],
                                WRAPS[desc->wrap[1]],
                                D3D12_TEXTURE_ADDRESS_MODE_WRAP,
                                .MaxAnisotropy = MIN(MAX(desc->anisotropy, 1), MAX_ANISOTROPY),
                                .ComparisonFunc = desc->is_comparison ? D3D12_COMPARISON_FUNC_LESS_EQUAL
                                                                      : D3D12_COMPARISON_FUNC_NEVER,
                                .MaxLOD = desc->has_mips ? D3D12_FLOAT32_MAX : 0};
}

/* A sampler holds only its description, so there is nothing to release. */
static void free_sampler(gpu *gpu, void *sampler) {
    (void)gpu, (void)sampler;
}

hm_status d3d12_sampler_create(gpu *gpu, const gpu_sampler_desc *desc, gpu_sampler **out) {
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_sampler)))
        return FAIL_MEMORY();
    (*out)->desc = describe_sampler(gpu, desc);
    return HM_OK;
}

/* The lower binding tiers require every descriptor in a table to be valid, so an unused slot gets a null
   descriptor. */
static void write_view(d3d12_device *device, const gpu_texture *texture, D3D12_CPU_DESCRIPTOR_HANDLE at) {
    const D3D12_SHADER_RESOURCE_VIEW_DESC view =
        d3d12_describe_view(texture ? &texture->desc : &(gpu_texture_desc){.levels = 1});
    ID3D12Device_CreateShaderResourceView(device->handle, texture ? texture->resource.handle : NULL, &view,
                                          at);
}

static void write_sampler(d3d12_device *device, const gpu_sampler *sampler, D3D12_CPU_DESCRIPTOR_HANDLE at) {
    const D3D12_SAMPLER_DESC desc =
        sampler ? sampler->desc : describe_sampler(&device->base, &(gpu_sampler_desc){0});
    ID3D12Device_CreateSampler(device->handle, &desc, at);
}

hm_status d3d12_table_for(d3d12_device *device, const root_parameter *table,
                          D3D12_GPU_DESCRIPTOR_HANDLE *out) {
    const gpu_bind_set *bindings = &device->shared.bindings[table->set];
    const bool is_samplers = table->kind == ROOT_SAMPLERS;
    descriptor_pool *pool = is_samplers ? &device->samplers : &device->views;
    const void *contents[GPU_MAX_SET_TEXTURES] = {0};
    for (uint32_t i = 0; i < MIN(table->count, bindings->texture_count); i++)
        if (bindings->textures[i].texture)
            contents[i] = is_samplers ? (void *)bindings->textures[i].sampler : bindings->textures[i].texture;

    /* The map stores the index of the table's end, because a map value cannot be 0. */
    const uint64_t key = hash_bytes(0, contents, table->count * sizeof *contents);
    uintptr_t end = (uintptr_t)map_get(&pool->tables, key);
    if (!end) {
        for (uint32_t i = 0; i < table->count; i++) {
            if (is_samplers)
                write_sampler(device, contents[i], cpu_handle(pool, pool->used++));
            else
                write_view(device, contents[i], cpu_handle(pool, pool->used++));
        }
        end = pool->used;
        if (!map_put(&pool->tables, key, (void *)end)) /* NOLINT(performance-no-int-to-ptr) */
            return FAIL_MEMORY();
    }
    *out = gpu_handle(pool, (uint32_t)end - table->count);
    return HM_OK;
}

D3D12_GPU_DESCRIPTOR_HANDLE d3d12_table_of_level(d3d12_device *device, const gpu_texture *texture,
                                                 uint32_t level) {
    const uint32_t index = device->views.used++;
    D3D12_SHADER_RESOURCE_VIEW_DESC view = d3d12_describe_view(&texture->desc);
    view.Texture2D = (D3D12_TEX2D_SRV){.MostDetailedMip = level, .MipLevels = 1};
    ID3D12Device_CreateShaderResourceView(device->handle, texture->resource.handle, &view,
                                          cpu_handle(&device->views, index));
    return gpu_handle(&device->views, index);
}

D3D12_CPU_DESCRIPTOR_HANDLE d3d12_target_view(d3d12_device *device, const gpu_texture *texture,
                                              uint32_t level) {
    const DXGI_FORMAT format = d3d12_format(texture->desc.format);
    const bool is_depth = texture->desc.format == GPU_DEPTH, has_samples = texture->desc.samples > 1;
    const D3D12_CPU_DESCRIPTOR_HANDLE at = cpu_start(is_depth ? device->depth_view : device->color_view);
    if (is_depth) {
        const D3D12_DEPTH_STENCIL_VIEW_DESC view = {
            format, has_samples ? D3D12_DSV_DIMENSION_TEXTURE2DMS : D3D12_DSV_DIMENSION_TEXTURE2D,
            .Texture2D.MipSlice = level};
        ID3D12Device_CreateDepthStencilView(device->handle, texture->resource.handle, &view, at);
    } else {
        const D3D12_RENDER_TARGET_VIEW_DESC view = {
            format, has_samples ? D3D12_RTV_DIMENSION_TEXTURE2DMS : D3D12_RTV_DIMENSION_TEXTURE2D,
            .Texture2D.MipSlice = level};
        ID3D12Device_CreateRenderTargetView(device->handle, texture->resource.handle, &view, at);
    }
    return at;
}

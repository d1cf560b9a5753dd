/* Implements memory and buffers. */
#include "gpu/d3d12/d3d12_device.h"

#include <string.h>

static D3D12_RESOURCE_DESC describe_buffer(uint64_t size) {
    return (D3D12_RESOURCE_DESC){D3D12_RESOURCE_DIMENSION_BUFFER,
                                 .Width = size,
                                 .Height = 1,
                                 .DepthOrArraySize = 1,
                                 .MipLevels = 1,
                                 .SampleDesc.Count = 1,
                                 .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
}

hm_status d3d12_block_create(gpu *gpu, uint32_t kind, uint64_t size, void **block) {
    const D3D12_HEAP_DESC desc = {gpu_round_up(size, D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT),
                                  .Properties.Type = D3D12_HEAP_TYPE_DEFAULT,
                                  .Flags = kind == HEAP_BUFFERS
                                               ? D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS
                                               : D3D12_HEAP_FLAG_ALLOW_ONLY_NON_RT_DS_TEXTURES};
    return d3d12_status(ID3D12Device_CreateHeap(d3d12_of(gpu)->handle, &desc, &IID_ID3D12Heap, block),
                        "allocate memory");
}

void d3d12_block_free(gpu *gpu, void *block) {
    (void)gpu;
    d3d12_release(block);
}

hm_status d3d12_create_mappable(d3d12_device *device, D3D12_HEAP_TYPE type, uint64_t size,
                                ID3D12Resource **out) {
    const D3D12_HEAP_PROPERTIES heap = {.Type = type};
    const D3D12_RESOURCE_DESC resource_desc = describe_buffer(size);
    const D3D12_RESOURCE_STATES fixed_state =
        type == D3D12_HEAP_TYPE_UPLOAD ? D3D12_RESOURCE_STATE_GENERIC_READ : D3D12_RESOURCE_STATE_COPY_DEST;
    return d3d12_status(ID3D12Device_CreateCommittedResource(device->handle, &heap, D3D12_HEAP_FLAG_NONE,
                                                             &resource_desc, fixed_state, NULL,
                                                             &IID_ID3D12Resource, (void **)out),
                        "allocate memory");
}

hm_status d3d12_resize_ring(gpu *gpu, size_t size, char **bytes) {
    d3d12_device *device = d3d12_of(gpu);
    const D3D12_RANGE nothing_is_read = {0};
    d3d12_release(device->ring);
    device->ring = NULL;
    if (size == 0)
        return HM_OK;
    TRY(d3d12_create_mappable(device, D3D12_HEAP_TYPE_UPLOAD, size, &device->ring));
    return d3d12_status(ID3D12Resource_Map(device->ring, 0, &nothing_is_read, (void **)bytes), "map memory");
}

/* This calls through the vtable, because headers disagree on the C macro for a method that returns a
   struct. */
static D3D12_RESOURCE_ALLOCATION_INFO allocation_info(ID3D12Device *device,
                                                      const D3D12_RESOURCE_DESC *resource_desc) {
    D3D12_RESOURCE_ALLOCATION_INFO requirements;
    device->lpVtbl->GetResourceAllocationInfo(device, &requirements, 0, 1, resource_desc);
    return requirements;
}

hm_status d3d12_create_placed(d3d12_device *device, D3D12_RESOURCE_DESC *resource_desc,
                              d3d12_resource *resource) {
    const heap_kind kind =
        resource_desc->Dimension == D3D12_RESOURCE_DIMENSION_BUFFER ? HEAP_BUFFERS : HEAP_TEXTURES;
    D3D12_RESOURCE_ALLOCATION_INFO requirements = allocation_info(device->handle, resource_desc);
    if (kind == HEAP_TEXTURES && requirements.SizeInBytes <= D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT) {
        resource_desc->Alignment = D3D12_SMALL_RESOURCE_PLACEMENT_ALIGNMENT;
        const D3D12_RESOURCE_ALLOCATION_INFO smaller = allocation_info(device->handle, resource_desc);
        if (smaller.Alignment == resource_desc->Alignment)
            requirements = smaller;
        else
            resource_desc->Alignment = 0;
    }
    if (requirements.SizeInBytes == UINT64_MAX)
        return d3d12_status(E_INVALIDARG, "create a resource of that size");
    TRY(memory_pool_allocate(&device->base, &device->memory_pools[kind], requirements.SizeInBytes,
                             requirements.Alignment, &resource->memory));
    /* No aliasing barrier is needed, since the last resource in this memory was used in an earlier command
       list. */
    return d3d12_status(ID3D12Device_CreatePlacedResource(
                            device->handle, resource->memory.memory, resource->memory.offset, resource_desc,
                            resource->state, NULL, &IID_ID3D12Resource, (void **)&resource->handle),
                        "create a resource");
}

void d3d12_resource_free(gpu *gpu, void *resource) {
    d3d12_release(((d3d12_resource *)resource)->handle);
    memory_range_free(gpu, &((d3d12_resource *)resource)->memory);
}

hm_status d3d12_buffer_create(gpu *gpu, gpu_buffer_use use, size_t size, const void *data, gpu_buffer **out) {
    (void)use; /* in Direct3D 12, the usage is only a resource state */
    if (size > UINT32_MAX)
        return FAIL(HM_ERROR_LIMIT, "a buffer of Direct3D 12 holds at most 4 GB");
    gpu_buffer *buffer = explicit_resource_create(gpu, sizeof *buffer, d3d12_resource_free);
    if (!(*out = buffer))
        return FAIL_MEMORY();
    buffer->size = (uint32_t)size;
    /* A root descriptor has no bounds checks, and the GPU fetches constants in whole blocks, so the size is
       rounded up. */
    D3D12_RESOURCE_DESC resource_desc =
        describe_buffer(gpu_round_up(MAX(size, 1), D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT));
    hm_status status = d3d12_create_placed(d3d12_of(gpu), &resource_desc, &buffer->resource);
    if (status == HM_OK)
        buffer->address = ID3D12Resource_GetGPUVirtualAddress(buffer->resource.handle);
    if (status == HM_OK && data)
        d3d12_buffer_write(gpu, buffer, 0, size, data);
    *out = explicit_resource_or_destroy(gpu, buffer, status);
    return status;
}

void d3d12_buffer_write(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data) {
    d3d12_device *device = d3d12_of(gpu);
    uint64_t from;
    void *staged = size ? explicit_stage(gpu, size, VEC4_SIZE, &from) : NULL;
    if (!staged)
        return;
    memcpy(staged, data, size);
    gpu->counts.bytes_uploaded += size;
    d3d12_use_buffer(device, buffer, D3D12_RESOURCE_STATE_COPY_DEST);
    COMMAND(device, CopyBufferRegion, buffer->resource.handle, offset, device->ring, from, size);
}

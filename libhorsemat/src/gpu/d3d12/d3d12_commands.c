/* Records and runs the command list, and tracks the states of resources. */
#include "gpu/d3d12/d3d12_device.h"

hm_status d3d12_commands_open(d3d12_device *device) {
    const D3D12_COMMAND_QUEUE_DESC queue = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    device->list_number = 1;
    if (!(device->fence_event = CreateEventW(NULL, FALSE, FALSE, NULL)))
        return FAIL_MEMORY();
    TRY(d3d12_status(ID3D12Device_CreateCommandQueue(device->handle, &queue, &IID_ID3D12CommandQueue,
                                                     (void **)&device->queue),
                     "record commands"));
    TRY(d3d12_status(ID3D12Device_CreateCommandAllocator(device->handle, queue.Type,
                                                         &IID_ID3D12CommandAllocator,
                                                         (void **)&device->allocator),
                     "record commands"));
    TRY(d3d12_status(ID3D12Device_CreateCommandList(device->handle, 0, queue.Type, device->allocator, NULL,
                                                    &IID_ID3D12GraphicsCommandList,
                                                    (void **)&device->commands),
                     "record commands"));
    return d3d12_status(ID3D12Device_CreateFence(device->handle, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                                 (void **)&device->fence),
                        "record commands");
}

/* The GPU is idle here, since every command list has been waited for. Call this before freeing the resources
   that the recorded commands refer to. */
void d3d12_commands_close(d3d12_device *device) {
    if (device->commands)
        (void)ID3D12GraphicsCommandList_Close(device->commands);
    d3d12_release(device->commands);
    d3d12_release(device->allocator);
    d3d12_release(device->fence);
    d3d12_release(device->queue);
    if (device->fence_event)
        CloseHandle(device->fence_event);
}

/* Waits until the queue is idle. A removed device signals every fence, so the wait also ends then. */
static hm_status wait_for_queue(d3d12_device *device) {
    const uint64_t number = device->list_number++;
    TRY(d3d12_status(ID3D12CommandQueue_Signal(device->queue, device->fence, number), "draw"));
    TRY(d3d12_status(ID3D12Fence_SetEventOnCompletion(device->fence, number, device->fence_event), "draw"));
    WaitForSingleObject(device->fence_event, INFINITE);
    const HRESULT removal = ID3D12Device_GetDeviceRemovedReason(device->handle);
    if (FAILED(removal))
        return FAIL(HM_ERROR_DEVICE, "Direct3D 12 could not draw: the device was lost (0x%08lX)",
                    (unsigned long)removal);
    return HM_OK;
}

void d3d12_wait_idle(gpu *gpu) {
    (void)wait_for_queue(d3d12_of(gpu));
}

hm_status d3d12_run_commands(gpu *gpu) {
    d3d12_device *device = d3d12_of(gpu);
    ID3D12CommandList *list = (ID3D12CommandList *)device->commands;
    TRY(d3d12_status(ID3D12GraphicsCommandList_Close(device->commands), "record commands"));
    ID3D12CommandQueue_ExecuteCommandLists(device->queue, 1, &list);
    TRY(wait_for_queue(device));
    device->are_heaps_set = false;
    /* Start again from the first heap, or heaps would be added without limit. */
    if (device->views.current || device->samplers.current)
        d3d12_descriptors_reset(gpu);
    TRY(d3d12_status(ID3D12CommandAllocator_Reset(device->allocator), "record commands"));
    return d3d12_status(COMMAND(device, Reset, device->allocator, NULL), "record commands");
}

void d3d12_barrier(d3d12_device *device, ID3D12Resource *resource, uint32_t subresource,
                   D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to) {
    const D3D12_RESOURCE_BARRIER barrier = {.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
                                            .Transition = {resource, subresource, from, to}};
    COMMAND(device, ResourceBarrier, 1, &barrier);
}

static void transition(d3d12_device *device, d3d12_resource *resource, D3D12_RESOURCE_STATES state) {
    if (resource->state != state)
        d3d12_barrier(device, resource->handle, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, resource->state,
                      state);
    resource->state = state;
}

void d3d12_use_texture(d3d12_device *device, gpu_texture *texture, D3D12_RESOURCE_STATES state) {
    transition(device, &texture->resource, state);
}

void d3d12_use_buffer(d3d12_device *device, gpu_buffer *buffer, D3D12_RESOURCE_STATES state) {
    if (buffer->state_list != device->list_number)
        buffer->resource.state = D3D12_RESOURCE_STATE_COMMON;
    buffer->state_list = device->list_number;
    transition(device, &buffer->resource, state);
}

/* Tests the Direct3D 12 backend's internals: leaks, descriptor heaps and driver failures. */
#include "../explicit_check.h"

#include "gpu/d3d12/d3d12_device.h"

/* Every object of a device holds a reference to it. */
static ULONG references_to(ID3D12Device *device) {
    ID3D12Device_AddRef(device);
    return ID3D12Device_Release(device);
}

static void test_rounds_leak_nothing(hm_context *context, hm_device *device) {
    const d3d12_device *own = d3d12_of(device->gpu);
    hm_render_stats stats = {.struct_size = sizeof stats};
    ULONG references = 0;
    long held = 0;
    for (int round = 0; round < 1000; round++) {
        OK(draw(context, device, 2, &stats));
        OK(hm_device_trim(device));
        if (round == 0)
            held = allocations_in_use(context);
        CHECK(allocations_in_use(context) == held);
        if (round == 500)
            references = references_to(own->handle);
    }
    CHECK(references_to(own->handle) == references);
    CHECK(stats.device_objects < 30 && own->views.heaps.count == 1 && own->samplers.heaps.count == 1);
}

static void test_a_full_descriptor_heap_is_followed_by_another_that_is_used_again(hm_context *context,
                                                                                  hm_device *device) {
    descriptor_pool *views = &d3d12_of(device->gpu)->views;
    views->capacity = 256;
    for (int i = 0; i < 2; i++) {
        draw_grid_of_textures(context, device, 20);
        CHECK(views->heaps.count == 3);
    }
    OK(hm_device_trim(device));
}

static HRESULT STDMETHODCALLTYPE refuse_heap(ID3D12Device *device, const D3D12_HEAP_DESC *desc, REFIID id,
                                             void **heap) {
    (void)device, (void)desc, (void)id;
    *heap = NULL;
    return E_OUTOFMEMORY;
}

static HRESULT STDMETHODCALLTYPE report_hang(ID3D12Device *device) {
    (void)device;
    return DXGI_ERROR_DEVICE_HUNG;
}

/* Replaces a method of every device, and returns the one that was there. */
static os_function replace_method(const void *slot, os_function method) {
    os_function old;
    memcpy(&old, slot, sizeof old);
    DWORD protection;
    CHECK(VirtualProtect((void *)slot, sizeof method, PAGE_EXECUTE_READWRITE, &protection));
    memcpy((void *)slot, &method, sizeof method);
    return old;
}

static void test_failures_are_errors(hm_context *context, hm_device *device) {
    const ID3D12DeviceVtbl *methods = d3d12_of(device->gpu)->handle->lpVtbl;
    os_function real = replace_method(&methods->CreateHeap, (os_function)refuse_heap);
    FAILS(draw(context, device, LARGEST_SIDE, NULL), DEVICE);
    CHECK(strstr(hm_error_message(), "out of memory"));
    replace_method(&methods->CreateHeap, real);
    OK(draw(context, device, 16, NULL));

    real = replace_method(&methods->GetDeviceRemovedReason, (os_function)report_hang);
    for (int i = 0; i < 2; i++) {
        FAILS(draw(context, device, 16, NULL), DEVICE);
        CHECK(strstr(hm_error_message(), "lost"));
        replace_method(&methods->GetDeviceRemovedReason, real);
    }
}

int main(void) {
    hm_context *context;
    hm_device *device;
    OK(hm_context_create(DESC(context_desc, .reallocate = count_allocation), &context));
    OK(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_D3D12), &device));
    ID3D12Device *handle = d3d12_of(device->gpu)->handle;
    IDXGIAdapter1 *adapter = d3d12_of(device->gpu)->adapter;
    ID3D12Device_AddRef(handle);
    IDXGIAdapter1_AddRef(adapter);
    test_rounds_leak_nothing(context, device);
    test_a_full_descriptor_heap_is_followed_by_another_that_is_used_again(context, device);
    test_failures_are_errors(context, device);
    OK(hm_device_destroy(device));
    CHECK(ID3D12Device_Release(handle) == 0);
    d3d12_release(adapter);
    OK(hm_context_destroy(context));
    CHECK(allocations == 0);
    return 0;
}

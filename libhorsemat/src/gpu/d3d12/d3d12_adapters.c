/* Opens the system's DLLs, and lists adapters. */
#include <initguid.h> /* so that this file defines the interfaces' ids, and no library is linked for them */

#include "gpu/d3d12/d3d12_device.h"

#include <string.h>

/* Under Wine, Mesa's software driver has this vendor id. */
enum { VENDOR_MESA = 0x10005 };

hm_status d3d12_status(HRESULT result, const char *action) {
    if (SUCCEEDED(result))
        return HM_OK;
    const bool is_lost = result == DXGI_ERROR_DEVICE_REMOVED || result == DXGI_ERROR_DEVICE_HUNG ||
                         result == DXGI_ERROR_DEVICE_RESET;
    const char *cause = is_lost                   ? "the device was lost"
                        : result == E_OUTOFMEMORY ? "the device is out of memory"
                                                  : "the driver returned an error";
    return FAIL(HM_ERROR_DEVICE, "Direct3D 12 could not %s: %s (0x%08lX)", action, cause,
                (unsigned long)result);
}

hm_status d3d12_find_function(const char *library, const char *name, os_function *out) {
    void *opened;
    if (os_library_open_system(library, &opened) != HM_OK)
        return FAIL(HM_ERROR_NO_DEVICE, "%s", status_message());
    *out = os_library_function(opened, name);
    return *out ? HM_OK : FAIL(HM_ERROR_NO_DEVICE, "%s has no %s", library, name);
}

static bool is_warp(IDXGIAdapter1 *adapter) {
    DXGI_ADAPTER_DESC1 desc;
    return SUCCEEDED(IDXGIAdapter1_GetDesc1(adapter, &desc)) && desc.Flags & DXGI_ADAPTER_FLAG_SOFTWARE;
}

/* Returns the adapter at an index, fastest first, or NULL past the last one. Windows before version 1803
   cannot sort them by speed. */
static IDXGIAdapter1 *adapter_at(IDXGIFactory4 *factory, UINT index) {
    IDXGIFactory6 *newer;
    IDXGIAdapter1 *adapter;
    if (FAILED(IDXGIFactory4_QueryInterface(factory, &IID_IDXGIFactory6, (void **)&newer)))
        return SUCCEEDED(IDXGIFactory4_EnumAdapters1(factory, index, &adapter)) ? adapter : NULL;
    const HRESULT result = IDXGIFactory6_EnumAdapterByGpuPreference(
        newer, index, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE, &IID_IDXGIAdapter1, (void **)&adapter);
    d3d12_release(newer);
    return SUCCEEDED(result) ? adapter : NULL;
}

hm_status d3d12_adapters_list(d3d12_adapters *adapters) {
    typedef HRESULT WINAPI factory_creator(REFIID id, void **out);
    os_function create;
    IDXGIFactory4 *factory;
    IDXGIAdapter1 *adapter;
    adapters->count = 0;
    TRY(d3d12_find_function("dxgi.dll", "CreateDXGIFactory1", &create));
    TRY(d3d12_status(((factory_creator *)create)(&IID_IDXGIFactory4, (void **)&factory),
                     "list its adapters"));
    for (UINT i = 0; i < D3D12_MAX_ADAPTERS - 1 && (adapter = adapter_at(factory, i)); i++) {
        if (is_warp(adapter))
            d3d12_release(adapter);
        else
            adapters->items[adapters->count++] = adapter;
    }
    if (SUCCEEDED(IDXGIFactory4_EnumWarpAdapter(factory, &IID_IDXGIAdapter1, (void **)&adapter)))
        adapters->items[adapters->count++] = adapter;
    d3d12_release(factory);
    return HM_OK;
}

void d3d12_adapters_free(d3d12_adapters *adapters) {
    while (adapters->count)
        d3d12_release(adapters->items[--adapters->count]);
}

void d3d12_adapter_describe(IDXGIAdapter1 *adapter, gpu_adapter *out) {
    /* On a server with no display driver, the first adapter is WARP. It has these ids, and lacks the software
       flag. */
    const UINT vendor_microsoft = 0x1414, basic_render_driver = 0x8C;
    DXGI_ADAPTER_DESC1 desc = {0};
    (void)IDXGIAdapter1_GetDesc1(adapter, &desc);
    WideCharToMultiByte(CP_UTF8, 0, desc.Description, -1, out->name, sizeof out->name - 1, NULL, NULL);
    out->is_software = desc.Flags & DXGI_ADAPTER_FLAG_SOFTWARE || desc.VendorId == VENDOR_MESA ||
                       (desc.VendorId == vendor_microsoft && desc.DeviceId == basic_render_driver);
}

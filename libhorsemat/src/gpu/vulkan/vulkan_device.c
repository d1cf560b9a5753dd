/* Opens and closes a device. */
#include "gpu/vulkan/vulkan_device.h"

#include "core/os.h"
#include "gpu/vulkan/vulkan_backend.h"

#include <stdio.h>
#include <string.h>

enum { MAX_QUEUE_FAMILIES = 16 };

static VKAPI_ATTR VkBool32 VKAPI_CALL on_debug_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                       VkDebugUtilsMessageTypeFlagsEXT type,
                                                       const VkDebugUtilsMessengerCallbackDataEXT *message,
                                                       void *user) {
    vulkan_device *device = user;
    bool is_error = severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    (void)type;
    host_log(device->base.host, is_error ? HM_SEVERITY_ERROR : HM_SEVERITY_WARNING, "%s", message->pMessage);
    if (is_error && !device->shared.error[0])
        (void)snprintf(device->shared.error, sizeof device->shared.error, "%s", message->pMessage);
    return VK_FALSE;
}

static void close_device(gpu *gpu) {
    vulkan_device *device = vulkan_of(gpu);
    if (device->handle) {
        vulkan_sets_close(device);
        vulkan_commands_close(device);
        device->instance.vk.DestroyDevice(device->handle, NULL);
    }
    vulkan_instance_close(&device->instance);
    host_free(gpu->host, device);
}

static const gpu_api API = {
    .close = close_device,
    .begin = explicit_begin,
    .end = explicit_end,
    .buffer_create = vulkan_buffer_create,
    .buffer_write = vulkan_buffer_write,
    .texture_create = vulkan_texture_create,
    .texture_write = vulkan_texture_write,
    .texture_read = vulkan_texture_read,
    .texture_make_mips = vulkan_texture_make_mips,
    .sampler_create = vulkan_sampler_create,
    .program_create = explicit_program_create,
    .pipeline_create = vulkan_pipeline_create,
    .destroy = explicit_destroy,
    .program_prepare = vulkan_program_prepare,
    .program_compile = vulkan_program_compile,
    .pass_begin = vulkan_pass_begin,
    .set_pipeline = vulkan_set_pipeline,
    .set_bindings = vulkan_set_bindings,
    .draw = vulkan_draw,
    .pass_end = vulkan_pass_end,
    .texture_wrap = explicit_texture_wrap,
};

static const explicit_api EXPLICIT_API = {
    .run_commands = vulkan_run_commands,
    .wait_idle = vulkan_wait_idle,
    .resize_ring = vulkan_resize_ring,
    .reset_descriptors = vulkan_sets_reset,
    .block_create = vulkan_block_create,
    .block_free = vulkan_block_free,
};

static void describe_device(vulkan_device *device, VkPhysicalDevice physical, gpu_adapter *adapter) {
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    device->instance.vk.GetPhysicalDeviceProperties(physical, &device->properties);
    device->instance.vk.GetPhysicalDeviceFeatures(physical, &device->features);
    device->instance.vk.GetPhysicalDeviceMemoryProperties(physical, &device->memory);
    uint32_t version = device->properties.apiVersion;
    (void)snprintf(adapter->name, sizeof adapter->name, "%.127s", device->properties.deviceName);
    (void)snprintf(adapter->version, sizeof adapter->version, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
                   VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    adapter->is_software = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    device->base.adapter = *adapter;
    device->base.limits = (gpu_limits){
        .block_alignment = (uint32_t)limits->minUniformBufferOffsetAlignment,
        .texture_side = limits->maxImageDimension2D,
        .textures = MIN(limits->maxPerStageDescriptorSamplers, limits->maxPerStageDescriptorSampledImages),
        .samples = 4, /* every Vulkan device supports 4 */
        .block_formats = vulkan_block_formats(device, false),
        .srgb_block_formats = vulkan_block_formats(device, true),
        .has_tessellation = device->features.tessellationShader,
        .has_geometry = device->features.geometryShader,
        .has_alpha_to_coverage = device->features.alphaToOne};
}

/* Holds the optional extensions that a device supports, and all its features, chained for
   VkDeviceCreateInfo. */
typedef struct capabilities {
    const char *extensions[2];
    uint32_t extension_count;
    VkPhysicalDeviceFeatures2 features;
    VkPhysicalDeviceDynamicRenderingFeatures rendering;
    VkPhysicalDeviceDepthClipControlFeaturesEXT depth;
    VkPhysicalDevicePortabilitySubsetFeaturesKHR portability;
} capabilities;

static bool is_listed(const VkExtensionProperties *extensions, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

static hm_status query_capabilities(const vulkan_device *device, VkPhysicalDevice physical,
                                    capabilities *out) {
    const GladVulkanContext *vk = &device->instance.vk;
    *out = (capabilities){
        .features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &out->rendering},
        .rendering.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES,
        .depth.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_CLIP_CONTROL_FEATURES_EXT,
        .portability.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR};
    uint32_t count = 0;
    TRY(vulkan_status(vk->EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL),
                      "list its extensions"));
    VkExtensionProperties *listed = host_alloc(device->base.host, MAX(count, 1) * sizeof *listed);
    if (!listed)
        return FAIL_MEMORY();
    VkResult result = vk->EnumerateDeviceExtensionProperties(physical, NULL, &count, listed);
    if (is_listed(listed, count, VK_EXT_DEPTH_CLIP_CONTROL_EXTENSION_NAME) &&
        !os_variable("HORSEMAT_REMAP_DEPTH")) {
        out->extensions[out->extension_count++] = VK_EXT_DEPTH_CLIP_CONTROL_EXTENSION_NAME;
        out->depth.pNext = out->features.pNext;
        out->features.pNext = &out->depth;
    }
    /* A device that has this extension requires it to be enabled. */
    if (is_listed(listed, count, VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME)) {
        out->extensions[out->extension_count++] = VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME;
        out->portability.pNext = out->features.pNext;
        out->features.pNext = &out->portability;
    }
    host_free(device->base.host, listed);
    if (device->properties.apiVersion >= VK_API_VERSION_1_3)
        vk->GetPhysicalDeviceFeatures2(physical, &out->features);
    return vulkan_status(result, "list its extensions");
}

static hm_status create_logical_device(vulkan_device *device, VkPhysicalDevice physical) {
    const GladVulkanContext *vk = &device->instance.vk;
    capabilities capabilities;
    TRY(query_capabilities(device, physical, &capabilities));
    device->base.dialect =
        (dialect){.is_for_spirv = true, .remaps_depth = !capabilities.depth.depthClipControl};
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES, family = 0;
    vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
        family++;
    if (family == count || !capabilities.features.features.dualSrcBlend ||
        !vulkan_has_formats(&device->instance, physical))
        return FAIL(HM_ERROR_NO_DEVICE,
                    "%s lacks Vulkan 1.3 graphics, dual-source blending or "
                    "filtered 16-bit and 32-bit formats",
                    device->properties.deviceName);

    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = family, .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &capabilities.features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = capabilities.extension_count,
                                     .ppEnabledExtensionNames = capabilities.extensions};
    VkDevice handle;
    TRY(vulkan_status(vk->CreateDevice(physical, &info, NULL, &handle), "open the device"));
    device->handle = handle;
    vk->GetDeviceQueue(handle, family, 0, &device->queue);
    TRY(vulkan_commands_open(device, family));
    return vulkan_sets_open(device);
}

static hm_status open_device(vulkan_device *device, uint32_t index, gpu_adapter *adapter) {
    TRY(vulkan_instance_open(&device->instance, on_debug_message, device));
    if (index >= device->instance.device_count)
        return FAIL(HM_ERROR_NO_DEVICE, "no Vulkan device was found");
    describe_device(device, device->instance.devices[index], adapter);
    return create_logical_device(device, device->instance.devices[index]);
}

uint32_t vulkan_backend_count(void) {
    vulkan_instance instance;
    (void)vulkan_instance_open(&instance, NULL, NULL);
    vulkan_instance_close(&instance);
    return MAX(instance.device_count, 1);
}

hm_status vulkan_backend_open(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out) {
    adapter->backend = "vulkan";
    adapter->platform = "Vulkan";
    vulkan_device *device = host_alloc(host, sizeof *device);
    if (!device)
        return FAIL_MEMORY();
    device->shared = (explicit_gpu){{.api = &API, .host = host}, .api = &EXPLICIT_API};
    device->sets.host = host;
    hm_status status = open_device(device, index, adapter);
    if (status == HM_OK)
        *out = &device->base;
    else
        close_device(&device->base);
    return status;
}

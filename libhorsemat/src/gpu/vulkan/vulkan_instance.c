#include "gpu/vulkan/vulkan_instance.h"

#include "core/os.h"

#define LOADER OS_LIBRARY_NAME("vulkan", "1")

hm_status vulkan_status(VkResult result, const char *action) {
    if (result == VK_SUCCESS)
        return HM_OK;
    const char *cause = result == VK_ERROR_DEVICE_LOST            ? "the device was lost"
                        : result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? "the device is out of memory"
                        : result == VK_ERROR_OUT_OF_HOST_MEMORY   ? "the driver is out of memory"
                        : result == VK_ERROR_INCOMPATIBLE_DRIVER  ? "no driver is installed"
                                                                  : "the driver returned an error";
    return FAIL(HM_ERROR_DEVICE, "Vulkan could not %s: %s (%d)", action, cause, (int)result);
}

static GLADapiproc find_function(void *user, const char *name) {
    const vulkan_instance *instance = user;
    PFN_vkVoidFunction found = instance->find(instance->handle, name);
    return found ? found : instance->find(VK_NULL_HANDLE, name);
}

static hm_status list_devices(vulkan_instance *instance) {
    static const VkPhysicalDeviceType BEST_FIRST[] = {
        VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_OTHER, VK_PHYSICAL_DEVICE_TYPE_CPU};
    VkPhysicalDevice found[VULKAN_MAX_DEVICES];
    uint32_t count = VULKAN_MAX_DEVICES;
    VkResult result = instance->vk.EnumeratePhysicalDevices(instance->handle, &count, found);
    TRY(vulkan_status(result == VK_INCOMPLETE ? VK_SUCCESS : result, "list its devices"));
    for (size_t rank = 0; rank < COUNT_OF(BEST_FIRST); rank++)
        for (uint32_t i = 0; i < count; i++) {
            VkPhysicalDeviceProperties properties;
            instance->vk.GetPhysicalDeviceProperties(found[i], &properties);
            if (properties.deviceType == BEST_FIRST[rank])
                instance->devices[instance->device_count++] = found[i];
        }
    return HM_OK;
}

hm_status vulkan_instance_open(vulkan_instance *instance,
                               PFN_vkDebugUtilsMessengerCallbackEXT on_debug_message, void *user) {
    const GladVulkanContext *vk = &instance->vk;
    void *library;
    *instance = (vulkan_instance){0};
    TRY(os_library_open(LOADER, &library));
    instance->find = (PFN_vkGetInstanceProcAddr)os_library_function(library, "vkGetInstanceProcAddr");
    if (!instance->find || !gladLoadVulkanContextUserPtr(&instance->vk, NULL, find_function, instance) ||
        !vk->VERSION_1_3)
        return FAIL(HM_ERROR_NO_DEVICE, LOADER " is older than Vulkan 1.3");

    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "horsemat",
                                           .apiVersion = VK_API_VERSION_1_3};
    const char *extensions[2];
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application,
                                 .ppEnabledExtensionNames = extensions};
    const bool has_messenger = on_debug_message && vk->EXT_debug_utils;
    if (has_messenger)
        extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    /* Without this extension, the loader hides drivers such as MoltenVK. */
    if (vk->KHR_portability_enumeration) {
        extensions[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    VkInstance handle;
    TRY(vulkan_status(vk->CreateInstance(&info, NULL, &handle), "create an instance"));
    instance->handle = handle;
    gladLoadVulkanContextUserPtr(&instance->vk, NULL, find_function, instance);

    const VkDebugUtilsMessengerCreateInfoEXT messenger_info = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = on_debug_message,
        .pUserData = user};
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    if (has_messenger)
        TRY(vulkan_status(vk->CreateDebugUtilsMessengerEXT(handle, &messenger_info, NULL, &messenger),
                          "create a debug messenger"));
    instance->messenger = messenger;
    return list_devices(instance);
}

void vulkan_instance_close(vulkan_instance *instance) {
    if (instance->messenger)
        instance->vk.DestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, NULL);
    if (instance->handle)
        instance->vk.DestroyInstance(instance->handle, NULL);
}

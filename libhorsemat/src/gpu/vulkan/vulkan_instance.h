/* The loader, an instance, and its physical devices. */
#pragma once

#include "core/status.h"

#include <glad/vulkan.h>

enum { VULKAN_MAX_DEVICES = 32 };

typedef struct vulkan_instance {
    GladVulkanContext vk;
    PFN_vkGetInstanceProcAddr find;
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice devices[VULKAN_MAX_DEVICES]; /* best first */
    uint32_t device_count;
} vulkan_instance;

/* `listen`, which may be NULL, hears the validation layers. Close it even if this fails. */
hm_status vulkan_instance_open(vulkan_instance *instance,
                               PFN_vkDebugUtilsMessengerCallbackEXT on_debug_message, void *user);
void vulkan_instance_close(vulkan_instance *instance);

/* HM_OK for VK_SUCCESS. `action` follows "could not". */
hm_status vulkan_status(VkResult result, const char *action);

/* Opens the Vulkan loader, creates an instance, and lists its physical devices. */
#pragma once

#include "core/status.h"

#define VK_ENABLE_BETA_EXTENSIONS /* VK_KHR_portability_subset is provisional */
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

/* Creates an instance. `on_debug_message`, which may be NULL, receives the validation layers' messages. Close
   the instance even if this fails. */
hm_status vulkan_instance_open(vulkan_instance *instance,
                               PFN_vkDebugUtilsMessengerCallbackEXT on_debug_message, void *user);
void vulkan_instance_close(vulkan_instance *instance);

/* Converts a VkResult to a status. The message reads "could not" followed by `action`. */
hm_status vulkan_status(VkResult result, const char *action);

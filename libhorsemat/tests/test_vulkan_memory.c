/* A scene of 10,000 textures takes few allocations, of which a GPU may allow only 4,096. The validation
   layers would take minutes over it. */
#include "explicit_check.h"

#include "gpu/vulkan/vulkan_device.h"

static PFN_vkAllocateMemory real_allocate;
static int device_allocations;

static VKAPI_ATTR VkResult VKAPI_CALL count_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                                   const VkAllocationCallbacks *callbacks,
                                                   VkDeviceMemory *memory) {
    device_allocations++;
    return real_allocate(device, info, callbacks, memory);
}

int main(void) {
    hm_context *context;
    hm_device *device;
    OK(hm_context_create(DESC(context_desc, .reallocate = count_allocation), &context));
    OK(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_VULKAN), &device));
    GladVulkanContext *vk = &vulkan_of(device->gpu)->instance.vk;
    real_allocate = vk->AllocateMemory;
    vk->AllocateMemory = count_memory;
    draw_grid_of_textures(context, device, 100);
    printf("%d allocations\n", device_allocations);
    CHECK(device_allocations < 64);
    OK(hm_device_destroy(device));
    OK(hm_context_destroy(context));
    CHECK(allocations == 0);
    return 0;
}

/* Records and runs the command buffer. */
#include "gpu/vulkan/vulkan_device.h"

static hm_status start_recording(vulkan_device *device) {
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TRY(vulkan_status(device->instance.vk.ResetCommandPool(device->handle, device->command_pool, 0),
                      "record commands"));
    return vulkan_status(device->instance.vk.BeginCommandBuffer(device->commands, &info), "record commands");
}

hm_status vulkan_commands_open(vulkan_device *device, uint32_t queue_family) {
    const GladVulkanContext *vk = &device->instance.vk;
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = queue_family};
    TRY(VULKAN_CREATE(device, CommandPool, &pool, &device->command_pool, "record commands"));
    const VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = device->command_pool,
                                                  .commandBufferCount = 1};
    TRY(vulkan_status(vk->AllocateCommandBuffers(device->handle, &commands, &device->commands),
                      "record commands"));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    TRY(VULKAN_CREATE(device, Fence, &fence, &device->fence, "record commands"));
    return start_recording(device);
}

void vulkan_wait_idle(gpu *gpu) {
    (void)vulkan_of(gpu)->instance.vk.DeviceWaitIdle(vulkan_of(gpu)->handle);
}

void vulkan_commands_close(vulkan_device *device) {
    const GladVulkanContext *vk = &device->instance.vk;
    vulkan_wait_idle(&device->base);
    vk->DestroyCommandPool(device->handle, device->command_pool, NULL);
    vk->DestroyFence(device->handle, device->fence, NULL);
    explicit_close(&device->base);
}

void vulkan_barrier(vulkan_device *device, const VkImageMemoryBarrier *image) {
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                 .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                 .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    if (!device->shared.is_lost)
        device->instance.vk.CmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                                                   VK_PIPELINE_STAGE_HOST_BIT,
                                               0, 1, &all, 0, NULL, image != NULL, image);
}

hm_status vulkan_run_commands(gpu *gpu) {
    vulkan_device *device = vulkan_of(gpu);
    const GladVulkanContext *vk = &device->instance.vk;
    const VkSubmitInfo work = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               .pCommandBuffers = &device->commands};
    TRY(vulkan_status(vk->EndCommandBuffer(device->commands), "record commands"));
    TRY(vulkan_status(vk->QueueSubmit(device->queue, 1, &work, device->fence), "draw"));
    TRY(vulkan_status(vk->WaitForFences(device->handle, 1, &device->fence, VK_TRUE, UINT64_MAX), "draw"));
    TRY(vulkan_status(vk->ResetFences(device->handle, 1, &device->fence), "draw"));
    return start_recording(device);
}

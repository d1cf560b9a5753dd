/* Manages the command buffer, the staging buffer and the lifetimes of resources. */
#include "gpu/vulkan/vulkan_device.h"

#include <stdio.h>
#include <string.h>

/* The alignment suits every format's texels. */
enum { STAGING_SIZE = 8 << 20, STAGING_ALIGNMENT = 16 };

bool vulkan_record_status(vulkan_device *device, hm_status status) {
    if (status != HM_OK && !device->error[0])
        (void)snprintf(device->error, sizeof device->error, "%s", status_message());
    return status == HM_OK && !device->is_lost;
}

static hm_status start_recording(vulkan_device *device) {
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TRY(vulkan_status(device->instance.vk.ResetCommandPool(device->handle, device->command_pool, 0),
                      "record"));
    return vulkan_status(device->instance.vk.BeginCommandBuffer(device->commands, &info), "record");
}

hm_status vulkan_commands_open(vulkan_device *device, uint32_t queue_family) {
    const GladVulkanContext *vk = &device->instance.vk;
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = queue_family};
    TRY(VULKAN_CREATE(device, CommandPool, &pool, &device->command_pool, "record"));
    const VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = device->command_pool,
                                                  .commandBufferCount = 1};
    TRY(vulkan_status(vk->AllocateCommandBuffers(device->handle, &commands, &device->commands), "record"));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    TRY(VULKAN_CREATE(device, Fence, &fence, &device->fence, "record"));
    return start_recording(device);
}

static void free_staging(vulkan_device *device) {
    vulkan_buffer_free(device, &device->staging.buffer);
    memset(&device->staging, 0, sizeof device->staging);
}

static void free_destroyed(vulkan_device *device) {
    if (device->destroyed)
        vulkan_sets_forget(device);
    for (vulkan_resource *each; (each = device->destroyed);) {
        device->destroyed = each->next;
        each->free(device, each);
        host_free(device->base.host, each);
    }
}

void vulkan_commands_close(vulkan_device *device) {
    const GladVulkanContext *vk = &device->instance.vk;
    (void)vk->DeviceWaitIdle(device->handle);
    vk->DestroyCommandPool(device->handle, device->command_pool, NULL);
    vk->DestroyFence(device->handle, device->fence, NULL);
    free_destroyed(device);
    free_staging(device);
}

void vulkan_barrier(vulkan_device *device, const VkImageMemoryBarrier *image) {
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                 .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                 .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    if (!device->is_lost)
        device->instance.vk.CmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                                                   VK_PIPELINE_STAGE_HOST_BIT,
                                               0, 1, &all, 0, NULL, image != NULL, image);
}

static hm_status run_commands(vulkan_device *device) {
    const GladVulkanContext *vk = &device->instance.vk;
    const VkSubmitInfo work = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               .pCommandBuffers = &device->commands};
    TRY(vulkan_status(vk->EndCommandBuffer(device->commands), "record"));
    TRY(vulkan_status(vk->QueueSubmit(device->queue, 1, &work, device->fence), "draw"));
    TRY(vulkan_status(vk->WaitForFences(device->handle, 1, &device->fence, VK_TRUE, UINT64_MAX), "draw"));
    TRY(vulkan_status(vk->ResetFences(device->handle, 1, &device->fence), "draw"));
    return start_recording(device);
}

/* A failure here loses the device, since nothing is then known of what its resources hold. */
void vulkan_flush(vulkan_device *device) {
    device->is_lost = device->is_lost || !vulkan_record_status(device, run_commands(device));
    if (device->is_lost)
        (void)device->instance.vk.DeviceWaitIdle(device->handle);
    device->staging.used = 0;
    free_destroyed(device);
}

static hm_status grow_staging(vulkan_device *device, size_t size) {
    free_staging(device);
    TRY(vulkan_buffer_init(device, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, size, true, &device->staging.buffer));
    TRY(vulkan_status(device->instance.vk.MapMemory(device->handle, device->staging.buffer.memory, 0,
                                                    VK_WHOLE_SIZE, 0, (void **)&device->staging.bytes),
                      "map memory"));
    device->staging.size = size;
    return HM_OK;
}

void *vulkan_stage(vulkan_device *device, size_t size, VkDeviceSize *offset) {
    size = (size + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
    if (device->staging.used + size > device->staging.size)
        vulkan_flush(device);
    if (size >
        device->staging
            .size) /* on failure the device is lost, or an unfilled resource would pass for a filled one */
        device->is_lost = !vulkan_record_status(device, grow_staging(device, MAX(size, STAGING_SIZE)));
    if (device->is_lost)
        return NULL;
    *offset = device->staging.used;
    device->staging.used += size;
    return device->staging.bytes + *offset;
}

/* This succeeds even on a lost device, so that resources can still be destroyed. */
hm_status vulkan_begin(gpu *gpu) {
    vulkan_of(gpu)->error[0] = '\0';
    return HM_OK;
}

hm_status vulkan_end(gpu *gpu) {
    vulkan_device *device = vulkan_of(gpu);
    vulkan_flush(device);
    if (device->staging.size > STAGING_SIZE)
        free_staging(device);
    if (device->error[0])
        return FAIL(HM_ERROR_DEVICE, "%s", device->error);
    return device->is_lost ? FAIL(HM_ERROR_DEVICE, "the device was lost; open another") : HM_OK;
}

void *vulkan_resource_create(gpu *gpu, size_t size, void (*free)(vulkan_device *, void *)) {
    vulkan_resource *resource = host_alloc(gpu->host, size);
    if (resource) {
        resource->free = free;
        gpu->resource_count++;
    }
    return resource;
}

void *vulkan_resource_or_destroy(gpu *gpu, void *resource, hm_status status) {
    if (status == HM_OK)
        return resource;
    vulkan_destroy(gpu, resource);
    return NULL;
}

void vulkan_destroy(gpu *gpu, void *resource) {
    if (!resource)
        return;
    ((vulkan_resource *)resource)->next = vulkan_of(gpu)->destroyed;
    vulkan_of(gpu)->destroyed = resource;
    gpu->resource_count--;
}

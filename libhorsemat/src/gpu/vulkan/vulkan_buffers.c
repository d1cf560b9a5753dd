/* Implements memory and buffers. */
#include "gpu/vulkan/vulkan_device.h"

#include <string.h>

/* Returns the first memory type that has all of `flags`, which the specification makes the best one. If there
   is none, it returns the number of types. */
static uint32_t find_type(const vulkan_device *device, uint32_t allowed, VkMemoryPropertyFlags flags) {
    uint32_t type = 0;
    while (type < device->memory.memoryTypeCount &&
           !(allowed >> type & 1 && (device->memory.memoryTypes[type].propertyFlags & flags) == flags))
        type++;
    return type;
}

hm_status vulkan_allocate(vulkan_device *device, const VkMemoryRequirements *needs, bool is_mapped,
                          VkDeviceMemory *out) {
    VkMemoryPropertyFlags needed =
        is_mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkMemoryPropertyFlags wanted =
        is_mapped ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs->size,
                                 .memoryTypeIndex =
                                     find_type(device, needs->memoryTypeBits, needed | wanted)};
    if (info.memoryTypeIndex == device->memory.memoryTypeCount)
        info.memoryTypeIndex = find_type(device, needs->memoryTypeBits, needed);
    VkDeviceMemory memory;
    TRY(vulkan_status(device->instance.vk.AllocateMemory(device->handle, &info, NULL, &memory),
                      "allocate memory"));
    *out = memory;
    return HM_OK;
}

hm_status vulkan_buffer_init(vulkan_device *device, VkBufferUsageFlags usage, size_t size, bool is_mapped,
                             gpu_buffer *buffer) {
    const GladVulkanContext *vk = &device->instance.vk;
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = MAX(size, 1),
                                     .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    TRY(VULKAN_CREATE(device, Buffer, &info, &buffer->handle, "make a buffer"));
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
    TRY(vulkan_allocate(device, &needs, is_mapped, &buffer->memory));
    return vulkan_status(vk->BindBufferMemory(device->handle, buffer->handle, buffer->memory, 0),
                         "make a buffer");
}

void vulkan_buffer_free(vulkan_device *device, void *buffer) {
    device->instance.vk.DestroyBuffer(device->handle, ((gpu_buffer *)buffer)->handle, NULL);
    device->instance.vk.FreeMemory(device->handle, ((gpu_buffer *)buffer)->memory, NULL);
}

hm_status vulkan_buffer_create(gpu *gpu, gpu_buffer_use use, size_t size, const void *data,
                               gpu_buffer **out) {
    static const VkBufferUsageFlags USAGES[] = {[GPU_VERTICES] = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                                                [GPU_INDICES] = VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
                                                [GPU_UNIFORMS] = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
                                                [GPU_INSTANCES] = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
    if (!(*out = vulkan_resource_create(gpu, sizeof **out, vulkan_buffer_free)))
        return FAIL_MEMORY();
    hm_status status = vulkan_buffer_init(vulkan_of(gpu), USAGES[use], size, false, *out);
    if (status == HM_OK && data)
        vulkan_buffer_write(gpu, *out, 0, size, data);
    *out = vulkan_resource_or_destroy(gpu, *out, status);
    return status;
}

void vulkan_buffer_write(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data) {
    vulkan_device *device = vulkan_of(gpu);
    VkBufferCopy copy = {.dstOffset = offset, .size = size};
    void *staged = size ? vulkan_stage(device, size, &copy.srcOffset) : NULL;
    if (!staged)
        return;
    memcpy(staged, data, size);
    gpu->counts.bytes_uploaded += size;
    vulkan_barrier(device, NULL);
    device->instance.vk.CmdCopyBuffer(device->commands, device->staging.buffer.handle, buffer->handle, 1,
                                      &copy);
}

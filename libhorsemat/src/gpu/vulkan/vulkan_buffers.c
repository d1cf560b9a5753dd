/* Implements memory and buffers. */
#include "gpu/vulkan/vulkan_device.h"

#include <string.h>

/* Returns the first memory type that has all of `flags`, or the number of types if there is none. The
   specification orders the types so that the first match is the best. */
static uint32_t find_type(const vulkan_device *device, uint32_t allowed, VkMemoryPropertyFlags flags) {
    uint32_t type = 0;
    while (type < device->memory.memoryTypeCount &&
           !(allowed >> type & 1 && (device->memory.memoryTypes[type].propertyFlags & flags) == flags))
        type++;
    return type;
}

static uint32_t choose_type(const vulkan_device *device, uint32_t allowed, VkMemoryPropertyFlags needed,
                            VkMemoryPropertyFlags wanted) {
    const uint32_t best = find_type(device, allowed, needed | wanted);
    return best < device->memory.memoryTypeCount ? best : find_type(device, allowed, needed);
}

hm_status vulkan_block_create(gpu *gpu, uint32_t type, uint64_t size, void **block) {
    const vulkan_device *device = vulkan_of(gpu);
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size,
                                       .memoryTypeIndex = type};
    VkDeviceMemory memory;
    TRY(vulkan_status(device->instance.vk.AllocateMemory(device->handle, &info, NULL, &memory),
                      "allocate memory"));
    *block = memory;
    return HM_OK;
}

void vulkan_block_free(gpu *gpu, void *block) {
    vulkan_of(gpu)->instance.vk.FreeMemory(vulkan_of(gpu)->handle, block, NULL);
}

hm_status vulkan_allocate(vulkan_device *device, const VkMemoryRequirements *requirements, bool is_image,
                          memory_range *out) {
    const uint32_t type =
        choose_type(device, requirements->memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    memory_pool *pool = &device->memory_pools[type][is_image];
    pool->kind = type;
    return memory_pool_allocate(&device->base, pool, requirements->size, requirements->alignment, out);
}

static hm_status create_unbound(vulkan_device *device, VkBufferUsageFlags usage, size_t size, VkBuffer *out,
                                VkMemoryRequirements *requirements) {
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = MAX(size, 1),
                                     .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    TRY(VULKAN_CREATE(device, Buffer, &info, out, "create a buffer"));
    device->instance.vk.GetBufferMemoryRequirements(device->handle, *out, requirements);
    return HM_OK;
}

/* Texture reads also go through the ring, so host-cached memory is preferred. */
hm_status vulkan_resize_ring(gpu *gpu, size_t size, char **bytes) {
    vulkan_device *device = vulkan_of(gpu);
    const GladVulkanContext *vk = &device->instance.vk;
    vk->DestroyBuffer(device->handle, device->ring.buffer, NULL);
    vulkan_block_free(gpu, device->ring.memory);
    memset(&device->ring, 0, sizeof device->ring);
    if (size == 0)
        return HM_OK;
    VkMemoryRequirements requirements;
    TRY(create_unbound(device, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, size, &device->ring.buffer, &requirements));
    const uint32_t type =
        choose_type(device, requirements.memoryTypeBits,
                    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                    VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    void *memory, *mapped;
    TRY(vulkan_block_create(gpu, type, requirements.size, &memory));
    device->ring.memory = memory;
    TRY(vulkan_status(vk->BindBufferMemory(device->handle, device->ring.buffer, memory, 0),
                      "create a buffer"));
    TRY(vulkan_status(vk->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "map memory"));
    *bytes = mapped;
    return HM_OK;
}

static hm_status init_buffer(vulkan_device *device, VkBufferUsageFlags usage, size_t size,
                             gpu_buffer *buffer) {
    VkMemoryRequirements requirements;
    TRY(create_unbound(device, usage, size, &buffer->handle, &requirements));
    TRY(vulkan_allocate(device, &requirements, false, &buffer->memory));
    return vulkan_status(device->instance.vk.BindBufferMemory(device->handle, buffer->handle,
                                                              buffer->memory.memory, buffer->memory.offset),
                         "create a buffer");
}

static void free_buffer(gpu *gpu, void *resource) {
    const gpu_buffer *buffer = resource;
    vulkan_of(gpu)->instance.vk.DestroyBuffer(vulkan_of(gpu)->handle, buffer->handle, NULL);
    memory_range_free(gpu, &buffer->memory);
}

hm_status vulkan_buffer_create(gpu *gpu, gpu_buffer_use use, size_t size, const void *data,
                               gpu_buffer **out) {
    static const VkBufferUsageFlags USAGES[] = {[GPU_VERTICES] = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                                                [GPU_INDICES] = VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
                                                [GPU_UNIFORMS] = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
                                                [GPU_INSTANCES] = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_buffer)))
        return FAIL_MEMORY();
    hm_status status = init_buffer(vulkan_of(gpu), USAGES[use], size, *out);
    if (status == HM_OK && data)
        vulkan_buffer_write(gpu, *out, 0, size, data);
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

void vulkan_buffer_write(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data) {
    vulkan_device *device = vulkan_of(gpu);
    VkBufferCopy copy = {.dstOffset = offset, .size = size};
    void *staged = size ? explicit_stage(gpu, size, VULKAN_COPY_ALIGNMENT, &copy.srcOffset) : NULL;
    if (!staged)
        return;
    memcpy(staged, data, size);
    gpu->counts.bytes_uploaded += size;
    vulkan_barrier(device, NULL);
    device->instance.vk.CmdCopyBuffer(device->commands, device->ring.buffer, buffer->handle, 1, &copy);
}

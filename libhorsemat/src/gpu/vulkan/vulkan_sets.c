/* Allocates and caches descriptor sets. Each has a uniform block with a dynamic offset, and then its
   textures. The cache is emptied whenever a resource is freed, since the driver may reuse its handle. */
#include "gpu/vulkan/vulkan_device.h"

enum { SETS_IN_A_POOL = 256, TEXTURES_IN_A_POOL = 2048 };

/* Holds what a set binds. It has no padding, so that it can be hashed. */
typedef struct contents {
    VkDescriptorBufferInfo block;
    struct {
        VkSampler sampler;
        VkImageView view;
    } textures[GPU_MAX_SET_TEXTURES];
} contents;

static VkDescriptorType type_at(uint32_t binding) {
    return binding ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
}

hm_status vulkan_sets_open(vulkan_device *device) {
    gpu *gpu = &device->base;
    gpu_bind_set *dummy = &device->dummy;
    dummy->block_size = sizeof(float[4]);
    TRY(vulkan_buffer_create(gpu, GPU_UNIFORMS, dummy->block_size, NULL, &dummy->block));
    TRY(vulkan_texture_create(gpu, &(gpu_texture_desc){.width = 1, .height = 1},
                              &dummy->textures[0].texture));
    return vulkan_sampler_create(gpu, &(gpu_sampler_desc){0}, &dummy->textures[0].sampler);
}

hm_status vulkan_set_layout(vulkan_device *device, uint32_t texture_count, VkDescriptorSetLayout *out) {
    if (!device->set_layouts[texture_count]) {
        VkDescriptorSetLayoutBinding bindings[GPU_MAX_SET_TEXTURES + 1];
        for (uint32_t i = 0; i <= texture_count; i++)
            bindings[i] =
                (VkDescriptorSetLayoutBinding){i, type_at(i), 1, VK_SHADER_STAGE_ALL_GRAPHICS, NULL};
        const VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                      .bindingCount = texture_count + 1,
                                                      .pBindings = bindings};
        TRY(VULKAN_CREATE(device, DescriptorSetLayout, &info, &device->set_layouts[texture_count],
                          "create a descriptor set layout"));
    }
    *out = device->set_layouts[texture_count];
    return HM_OK;
}

static hm_status add_pool(vulkan_device *device) {
    const VkDescriptorPoolSize sizes[] = {{type_at(0), SETS_IN_A_POOL}, {type_at(1), TEXTURES_IN_A_POOL}};
    const VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = SETS_IN_A_POOL, .poolSizeCount = COUNT_OF(sizes),
                                             .pPoolSizes = sizes};
    VkDescriptorPool pool;
    if (!ARRAY_RESERVE(device->base.host, device->pools, device->pools.count + 1))
        return FAIL_MEMORY();
    TRY(VULKAN_CREATE(device, DescriptorPool, &info, &pool, "create a descriptor pool"));
    device->pools.items[device->pools.count++] = pool;
    return HM_OK;
}

static hm_status allocate_set(vulkan_device *device, uint32_t texture_count, VkDescriptorSet *out) {
    for (;; device->pool_in_use++) {
        if (device->pool_in_use == device->pools.count)
            TRY(add_pool(device));
        const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                  .descriptorPool = device->pools.items[device->pool_in_use],
                                                  .descriptorSetCount = 1,
                                                  .pSetLayouts = &device->set_layouts[texture_count]};
        VkResult result = device->instance.vk.AllocateDescriptorSets(device->handle, &info, out);
        if (result != VK_ERROR_OUT_OF_POOL_MEMORY && result != VK_ERROR_FRAGMENTED_POOL)
            return vulkan_status(result, "allocate a descriptor set");
    }
}

static void write_set(vulkan_device *device, VkDescriptorSet set, const contents *contents,
                      uint32_t texture_count) {
    for (uint32_t binding = 0; binding <= texture_count; binding++) {
        VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
        if (binding) {
            image.sampler = contents->textures[binding - 1].sampler;
            image.imageView = contents->textures[binding - 1].view;
        }
        const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = set,
                                            .dstBinding = binding,
                                            .descriptorCount = 1,
                                            .descriptorType = type_at(binding),
                                            .pImageInfo = &image,
                                            .pBufferInfo = &contents->block};
        device->instance.vk.UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    }
}

hm_status vulkan_set_for(vulkan_device *device, const gpu_bind_set *bindings, uint32_t texture_count,
                         VkDescriptorSet *out) {
    const gpu_bind_set *with_block = bindings->block ? bindings : &device->dummy;
    contents contents = {.block = {with_block->block->handle, 0, with_block->block_size}};
    for (uint32_t i = 0; i < texture_count; i++) {
        bool is_given = i < bindings->texture_count && bindings->textures[i].texture;
        contents.textures[i].sampler =
            (is_given ? bindings->textures[i].sampler : device->dummy.textures[0].sampler)->handle;
        contents.textures[i].view =
            (is_given ? bindings->textures[i].texture : device->dummy.textures[0].texture)->view;
        if (is_given)
            device->base.counts.texture_binds++;
    }
    uint64_t key =
        hash_bytes(0, &contents, sizeof contents.block + texture_count * sizeof *contents.textures);
    if ((*out = map_get(&device->sets, key)))
        return HM_OK;
    TRY(allocate_set(device, texture_count, out));
    write_set(device, *out, &contents, texture_count);
    return map_put(&device->sets, key, *out) ? HM_OK : FAIL_MEMORY();
}

void vulkan_sets_reset(gpu *gpu) {
    vulkan_device *device = vulkan_of(gpu);
    for (size_t i = 0; i < device->pools.count; i++)
        (void)device->instance.vk.ResetDescriptorPool(device->handle, device->pools.items[i], 0);
    device->pool_in_use = 0;
    map_free(&device->sets);
    device->sets.host = device->base.host;
}

/* Frees the pools and layouts. No set is in use, since every call that draws has waited for its commands. */
void vulkan_sets_close(vulkan_device *device) {
    explicit_destroy(&device->base, device->dummy.block);
    explicit_destroy(&device->base, device->dummy.textures[0].texture);
    explicit_destroy(&device->base, device->dummy.textures[0].sampler);
    for (size_t i = 0; i < device->pools.count; i++)
        device->instance.vk.DestroyDescriptorPool(device->handle, device->pools.items[i], NULL);
    for (size_t i = 0; i < COUNT_OF(device->set_layouts); i++)
        device->instance.vk.DestroyDescriptorSetLayout(device->handle, device->set_layouts[i], NULL);
    host_free(device->base.host, device->pools.items);
    device->pools.count = 0;
    map_free(&device->sets);
}

/* Implements textures and samplers. */
#include "gpu/vulkan/vulkan_device.h"

#include <string.h>

#define SAMPLED_LAYOUT VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL

static const struct {
    VkFormat format;
    uint32_t size;
    VkImageUsageFlags as_target;
} FORMATS[] = {
    [GPU_R8] = {VK_FORMAT_R8_UNORM, 1, 0},
    [GPU_R16] = {VK_FORMAT_R16_UNORM, 2, 0},
    [GPU_RGBA8] = {VK_FORMAT_R8G8B8A8_UNORM, 4, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT},
    [GPU_SRGBA8] = {VK_FORMAT_R8G8B8A8_SRGB, 4, 0},
    [GPU_RGBA16] = {VK_FORMAT_R16G16B16A16_UNORM, 8, 0},
    [GPU_RGBA16F] = {VK_FORMAT_R16G16B16A16_SFLOAT, 8, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT},
    [GPU_RGBA32F] = {VK_FORMAT_R32G32B32A32_SFLOAT, 16, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT},
    [GPU_DEPTH] = {VK_FORMAT_D32_SFLOAT, 4, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT},
};

/* Each row has the linear format and then the sRGB format. */
static const VkFormat BLOCK_FORMATS[BLOCK_FORMAT_COUNT][2] = {
    [BLOCKS_BC1_OPAQUE] = {VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC1_RGB_SRGB_BLOCK},
    [BLOCKS_BC1] = {VK_FORMAT_BC1_RGBA_UNORM_BLOCK, VK_FORMAT_BC1_RGBA_SRGB_BLOCK},
    [BLOCKS_BC2] = {VK_FORMAT_BC2_UNORM_BLOCK, VK_FORMAT_BC2_SRGB_BLOCK},
    [BLOCKS_BC3] = {VK_FORMAT_BC3_UNORM_BLOCK, VK_FORMAT_BC3_SRGB_BLOCK},
    [BLOCKS_BC4] = {VK_FORMAT_BC4_UNORM_BLOCK},
    [BLOCKS_BC5] = {VK_FORMAT_BC5_UNORM_BLOCK},
    [BLOCKS_BC7] = {VK_FORMAT_BC7_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK},
};

uint32_t vulkan_block_formats(const vulkan_device *device, bool srgb) {
    uint32_t formats = 0;
    for (block_format each = 0; each < BLOCK_FORMAT_COUNT; each++)
        if (device->features.textureCompressionBC && BLOCK_FORMATS[each][srgb] != VK_FORMAT_UNDEFINED)
            formats |= 1u << each;
    return formats;
}

static VkFormat texture_format(const gpu_texture_desc *desc) {
    return desc->blocks ? BLOCK_FORMATS[desc->blocks][desc->format == GPU_SRGBA8]
                        : FORMATS[desc->format].format;
}

VkFormat vulkan_format(gpu_format format) {
    return FORMATS[format].format;
}

bool vulkan_has_formats(const vulkan_instance *instance, VkPhysicalDevice physical) {
    for (gpu_format format = 0; format < COUNT_OF(FORMATS); format++) {
        VkFormatFeatureFlags requirements = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
        if (format == GPU_DEPTH)
            requirements |= VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
        else
            requirements |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
        if (FORMATS[format].as_target == VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
            requirements |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT | VK_FORMAT_FEATURE_BLIT_SRC_BIT |
                            VK_FORMAT_FEATURE_BLIT_DST_BIT;
        VkFormatProperties properties;
        instance->vk.GetPhysicalDeviceFormatProperties(physical, FORMATS[format].format, &properties);
        if (requirements & ~properties.optimalTilingFeatures)
            return false;
    }
    return true;
}

static VkImageSubresourceRange levels_of(const gpu_texture *texture, uint32_t first, uint32_t count) {
    VkImageAspectFlags aspect =
        texture->desc.format == GPU_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return (VkImageSubresourceRange){aspect, first, count, 0, texture->desc.layers};
}

static void transition_range(vulkan_device *device, const gpu_texture *texture, VkImageSubresourceRange range,
                             VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .dstAccessMask =
                                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = from,
                                          .newLayout = to,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = texture->handle,
                                          .subresourceRange = range};
    vulkan_barrier(device, &barrier);
}

void vulkan_transition(vulkan_device *device, const gpu_texture *texture, VkImageLayout from,
                       VkImageLayout to) {
    transition_range(device, texture, levels_of(texture, 0, texture->desc.levels), from, to);
}

static hm_status create_view(vulkan_device *device, const gpu_texture *texture, uint32_t levels,
                             VkImageView *out) {
    static const VkImageViewType TYPES[] = {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                            VK_IMAGE_VIEW_TYPE_CUBE};
    VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = texture->handle,
                                  .viewType = TYPES[texture->desc.kind],
                                  .format = texture_format(&texture->desc),
                                  .subresourceRange = levels_of(texture, 0, levels)};
    if (texture->desc.format == GPU_R8 || texture->desc.format == GPU_R16 ||
        texture->desc.blocks == BLOCKS_BC4)
        info.components.g = info.components.b = VK_COMPONENT_SWIZZLE_R;
    return VULKAN_CREATE(device, ImageView, &info, out, "create a texture");
}

static hm_status init_texture(vulkan_device *device, gpu_texture *texture) {
    const GladVulkanContext *vk = &device->instance.vk;
    const gpu_texture_desc *desc = &texture->desc;
    VkImageUsageFlags as_target = desc->is_target ? FORMATS[desc->format].as_target : 0;
    const VkImageCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = desc->kind == GPU_TEXTURE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = texture_format(desc),
        .extent = {desc->width, desc->height, 1},
        .mipLevels = desc->levels,
        .arrayLayers = desc->layers,
        .samples = (VkSampleCountFlagBits)MAX(desc->samples, 1),
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT | as_target};
    TRY(VULKAN_CREATE(device, Image, &info, &texture->handle, "create a texture"));
    VkMemoryRequirements requirements;
    vk->GetImageMemoryRequirements(device->handle, texture->handle, &requirements);
    TRY(vulkan_allocate(device, &requirements, true, &texture->memory));
    TRY(vulkan_status(
        vk->BindImageMemory(device->handle, texture->handle, texture->memory.memory, texture->memory.offset),
        "create a texture"));
    TRY(create_view(device, texture, desc->levels, &texture->view));
    if (as_target)
        TRY(create_view(device, texture, 1, &texture->target));
    vulkan_transition(device, texture, VK_IMAGE_LAYOUT_UNDEFINED, SAMPLED_LAYOUT);
    return HM_OK;
}

static void free_texture(gpu *gpu, void *resource) {
    const vulkan_device *device = vulkan_of(gpu);
    const GladVulkanContext *vk = &device->instance.vk;
    const gpu_texture *texture = resource;
    vk->DestroyImageView(device->handle, texture->target, NULL);
    vk->DestroyImageView(device->handle, texture->view, NULL);
    vk->DestroyImage(device->handle, texture->handle, NULL);
    memory_range_free(gpu, &texture->memory);
}

hm_status vulkan_texture_create(gpu *gpu, const gpu_texture_desc *desc, gpu_texture **out) {
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_texture)))
        return FAIL_MEMORY();
    (*out)->desc = *desc;
    (*out)->desc.layers = MAX(desc->layers, 1);
    (*out)->desc.levels = MAX(desc->levels, 1);
    hm_status status = init_texture(vulkan_of(gpu), *out);
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

static VkExtent3D extent_at(const gpu_texture *texture, uint32_t level) {
    return (VkExtent3D){MAX(texture->desc.width >> level, 1), MAX(texture->desc.height >> level, 1), 1};
}

/* Describes a copy of one mip level, and sets *size to its bytes. A row length of 0 means that the rows are
   tightly packed. */
static VkBufferImageCopy plan_copy(const gpu_texture *texture, uint32_t layer, uint32_t level, size_t *size) {
    VkExtent3D extent = extent_at(texture, level);
    *size = texture->desc.blocks ? block_format_size(texture->desc.blocks, extent.width, extent.height)
                                 : (size_t)extent.width * extent.height * FORMATS[texture->desc.format].size;
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, layer, 1},
                               .imageExtent = extent};
}

void vulkan_texture_write(gpu *gpu, gpu_texture *texture, uint32_t layer, uint32_t level,
                          const void *pixels) {
    vulkan_device *device = vulkan_of(gpu);
    const VkImageSubresourceRange part = {VK_IMAGE_ASPECT_COLOR_BIT, level, 1, layer, 1};
    size_t size;
    VkBufferImageCopy copy = plan_copy(texture, layer, level, &size);
    void *staged = explicit_stage(gpu, size, VULKAN_COPY_ALIGNMENT, &copy.bufferOffset);
    if (!staged)
        return;
    memcpy(staged, pixels, size);
    transition_range(device, texture, part, SAMPLED_LAYOUT, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    device->instance.vk.CmdCopyBufferToImage(device->commands, device->ring.buffer, texture->handle,
                                             VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
    transition_range(device, texture, part, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, SAMPLED_LAYOUT);
}

void vulkan_texture_read(gpu *gpu, gpu_texture *texture, void *pixels) {
    vulkan_device *device = vulkan_of(gpu);
    size_t size;
    VkBufferImageCopy copy = plan_copy(texture, 0, 0, &size);
    const void *staged = explicit_stage(gpu, size, VULKAN_COPY_ALIGNMENT, &copy.bufferOffset);
    if (!staged)
        return;
    vulkan_transition(device, texture, SAMPLED_LAYOUT, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    device->instance.vk.CmdCopyImageToBuffer(device->commands, texture->handle,
                                             VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, device->ring.buffer, 1,
                                             &copy);
    vulkan_transition(device, texture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, SAMPLED_LAYOUT);
    explicit_flush(gpu);
    memcpy(pixels, staged, size);
}

void vulkan_texture_make_mips(gpu *gpu, gpu_texture *texture) {
    vulkan_device *device = vulkan_of(gpu);
    vulkan_transition(device, texture, SAMPLED_LAYOUT, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    for (uint32_t level = 1; level < texture->desc.levels && !device->shared.is_lost; level++) {
        VkExtent3D from = extent_at(texture, level - 1), to = extent_at(texture, level);
        const VkImageBlit blit = {{VK_IMAGE_ASPECT_COLOR_BIT, level - 1, 0, texture->desc.layers},
                                  {{0}, {(int32_t)from.width, (int32_t)from.height, 1}},
                                  {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, texture->desc.layers},
                                  {{0}, {(int32_t)to.width, (int32_t)to.height, 1}}};
        VkImageSubresourceRange part = levels_of(texture, level, 1);
        transition_range(device, texture, part, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                         VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        device->instance.vk.CmdBlitImage(device->commands, texture->handle,
                                         VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, texture->handle,
                                         VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &blit, VK_FILTER_LINEAR);
        transition_range(device, texture, part, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                         VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    }
    vulkan_transition(device, texture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, SAMPLED_LAYOUT);
}

static void free_sampler(gpu *gpu, void *sampler) {
    const vulkan_device *device = vulkan_of(gpu);
    device->instance.vk.DestroySampler(device->handle, ((gpu_sampler *)sampler)->handle, NULL);
}

hm_status vulkan_sampler_create(gpu *gpu, const gpu_sampler_desc *desc, gpu_sampler **out) {
    static const VkSamplerAddressMode WRAPS[] = {[GPU_WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                 [GPU_WRAP_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                 [GPU_WRAP_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
    vulkan_device *device = vulkan_of(gpu);
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_sampler)))
        return FAIL_MEMORY();
    VkFilter filter = desc->filter == GPU_FILTER_NEAREST ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    const VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .magFilter = filter,
        .minFilter = desc->has_mips ? VK_FILTER_LINEAR : filter,
        .mipmapMode = desc->has_mips ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = WRAPS[desc->wrap[0]], .addressModeV = WRAPS[desc->wrap[1]],
        /* Anisotropic filtering is slow and incorrect on Mesa's software drivers. */
        .anisotropyEnable =
            desc->anisotropy > 1 && device->features.samplerAnisotropy && !gpu->adapter.is_software,
        .maxAnisotropy = MIN((float)MAX(desc->anisotropy, 1), device->properties.limits.maxSamplerAnisotropy),
        .compareEnable = desc->is_comparison != 0, .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
        .maxLod = desc->has_mips ? VK_LOD_CLAMP_NONE : 0};
    hm_status status = VULKAN_CREATE(device, Sampler, &info, &(*out)->handle, "create a sampler");
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

/* Declares what the files of the Vulkan backend share. Between commands, every texture is in the shader
   read-only layout. */
#pragma once

#include "core/map.h"
#include "gpu/memory_pool.h"
#include "gpu/vulkan/vulkan_instance.h"

typedef struct vulkan_device vulkan_device;

struct gpu_buffer {
    gpu_resource base;
    VkBuffer handle;
    memory_range memory;
};

struct gpu_texture {
    gpu_resource base;
    gpu_texture_desc desc;
    VkImage handle;
    memory_range memory;
    VkImageView view, target; /* a view of all mip levels, and a view of level 0 for rendering */
};

struct gpu_sampler {
    gpu_resource base;
    VkSampler handle;
};

struct gpu_program {
    gpu_resource base;
    VkShaderModule stages[HM_STAGE_COUNT];
    uint32_t texture_counts[SET_COUNT];
    VkPipelineLayout layout;
    VkPipelineCache cache;
    uint64_t cache_key;
    size_t cached_size;
    buffer cache_folder; /* empty if there is no disk cache */
};

struct gpu_pipeline {
    gpu_resource base;
    VkPipeline handle;
    const gpu_program *program;
};

struct vulkan_device {
    union {
        gpu base;
        explicit_gpu shared;
    };
    vulkan_instance instance;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceMemoryProperties memory;
    VkDevice handle;
    VkQueue queue;
    VkResult result; /* the result of the last VULKAN_CREATE */

    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
    struct {
        VkBuffer buffer;
        VkDeviceMemory memory;
    } ring;
    /* Buffers and images have separate pools, which satisfies bufferImageGranularity. */
    memory_pool memory_pools[VK_MAX_MEMORY_TYPES][2];

    VkDescriptorSetLayout set_layouts[GPU_MAX_SET_TEXTURES + 1]; /* indexed by the number of textures */
    ARRAY(VkDescriptorPool) pools;
    size_t pool_in_use;
    /* Fills the bindings that a program does not read, since lavapipe crashes on an unwritten descriptor. */
    gpu_bind_set dummy;
    map sets; /* the descriptor sets, keyed by their contents */

    uint32_t given_sets; /* a bit for each bind set that the current pass has set */
};

static inline vulkan_device *vulkan_of(gpu *gpu) {
    return (vulkan_device *)gpu;
}

/* This alignment in the upload ring is valid for copies of every texture format. */
enum { VULKAN_COPY_ALIGNMENT = 16 };

/* Calls vkCreateKIND. A failure leaves the output undefined, so this sets it to a null handle, which is safe
   to destroy. */
#define VULKAN_CREATE(device, kind, info, out, action)                                         \
    ((device)->result = (device)->instance.vk.Create##kind((device)->handle, info, NULL, out), \
     *(out) = (device)->result == VK_SUCCESS ? *(out) : VK_NULL_HANDLE,                        \
     vulkan_status((device)->result, action))

/* vulkan_commands.c */

hm_status vulkan_commands_open(vulkan_device *device, uint32_t queue_family);
void vulkan_commands_close(vulkan_device *device);
hm_status vulkan_run_commands(gpu *gpu);
void vulkan_wait_idle(gpu *gpu);

/* Orders all recorded commands before all that follow, and then transitions `image`, if there is one. */
void vulkan_barrier(vulkan_device *device, const VkImageMemoryBarrier *image);

/* vulkan_buffers.c */

hm_status vulkan_block_create(gpu *gpu, uint32_t type, uint64_t size, void **block);
void vulkan_block_free(gpu *gpu, void *block);
hm_status vulkan_allocate(vulkan_device *device, const VkMemoryRequirements *requirements, bool is_image,
                          memory_range *out);
hm_status vulkan_resize_ring(gpu *gpu, size_t size, char **bytes);
hm_status vulkan_buffer_create(gpu *gpu, gpu_buffer_use use, size_t size, const void *data, gpu_buffer **out);
void vulkan_buffer_write(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data);

/* vulkan_textures.c */

VkFormat vulkan_format(gpu_format format);
uint32_t vulkan_block_formats(const vulkan_device *device, bool srgb);

/* Returns whether the device supports every use that we make of our formats, which the specification does not
   guarantee. */
bool vulkan_has_formats(const vulkan_instance *instance, VkPhysicalDevice physical);

/* Changes the layout of all of a texture's layers and levels. */
void vulkan_transition(vulkan_device *device, const gpu_texture *texture, VkImageLayout from,
                       VkImageLayout to);
hm_status vulkan_texture_create(gpu *gpu, const gpu_texture_desc *desc, gpu_texture **out);
void vulkan_texture_write(gpu *gpu, gpu_texture *texture, uint32_t layer, uint32_t level, const void *pixels);
void vulkan_texture_read(gpu *gpu, gpu_texture *texture, void *pixels);
void vulkan_texture_make_mips(gpu *gpu, gpu_texture *texture);
hm_status vulkan_sampler_create(gpu *gpu, const gpu_sampler_desc *desc, gpu_sampler **out);

/* vulkan_sets.c */

hm_status vulkan_sets_open(vulkan_device *device);
hm_status vulkan_set_layout(vulkan_device *device, uint32_t texture_count, VkDescriptorSetLayout *out);

/* Finds or writes the descriptor set for these bindings. Sets are cached across frames. */
hm_status vulkan_set_for(vulkan_device *device, const gpu_bind_set *bindings, uint32_t texture_count,
                         VkDescriptorSet *out);
void vulkan_sets_reset(gpu *gpu);
void vulkan_sets_close(vulkan_device *device);

/* vulkan_program.c and vulkan_pipeline.c */

hm_status vulkan_program_prepare(gpu *gpu, const gpu_program_desc *desc, gpu_program **out);
hm_status vulkan_program_compile(gpu *gpu, const gpu_program_desc *desc, gpu_program *program);
void vulkan_program_save_cache(vulkan_device *device, gpu_program *program);
hm_status vulkan_pipeline_create(gpu *gpu, const gpu_pipeline_desc *desc, gpu_pipeline **out);

/* vulkan_draw.c */

void vulkan_pass_begin(gpu *gpu, const gpu_pass_desc *desc);
void vulkan_set_pipeline(gpu *gpu, gpu_pipeline *pipeline);
void vulkan_set_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings);
void vulkan_draw(gpu *gpu, const gpu_draw *draw);
void vulkan_pass_end(gpu *gpu);

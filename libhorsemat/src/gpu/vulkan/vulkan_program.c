/* Creates a program's shader modules and layout. The disk cache keeps its SPIR-V and the driver's pipeline
   cache. */
#include "core/disk_cache.h"
#include "gpu/bytecode.h"
#include "gpu/vulkan/vulkan_device.h"
#include "shader/export.h"

static hm_status compile_spirv(const gpu *gpu, const gpu_program_desc *desc, buffer code[HM_STAGE_COUNT]) {
    return export_stages(gpu->host, desc->source, HM_TARGET_SPIRV, false, desc->file, desc->report, code);
}

static hm_status create_module(const vulkan_device *device, const buffer *code, VkShaderModule *out) {
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = code->size, .pCode = (const void *)code->data};
    VkShaderModule module;
    TRY(vulkan_status(device->instance.vk.CreateShaderModule(device->handle, &info, NULL, &module),
                      "load a shader"));
    *out = module;
    return HM_OK;
}

static hm_status create_modules(const vulkan_device *device, const gpu_program_desc *desc, uint64_t key,
                                gpu_program *program) {
    buffer code[HM_STAGE_COUNT];
    hm_status status = bytecode_find(&device->base, desc, key, compile_spirv, code);
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++) {
        if (status == HM_OK && code[stage].size)
            status = create_module(device, &code[stage], &program->stages[stage]);
        buffer_free(&code[stage]);
    }
    return status;
}

static hm_status create_layout(vulkan_device *device, const gpu_set_layout sets[SET_COUNT],
                               gpu_program *program) {
    VkDescriptorSetLayout layouts[SET_COUNT];
    for (bind_set set = 0; set < SET_COUNT; set++) {
        program->texture_counts[set] = gpu_set_texture_count(&sets[set]);
        TRY(vulkan_set_layout(device, program->texture_counts[set], &layouts[set]));
    }
    const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = SET_COUNT, .pSetLayouts = layouts};
    return VULKAN_CREATE(device, PipelineLayout, &info, &program->layout, "create a pipeline layout");
}

static hm_status load_cache(const vulkan_device *device, const char *folder, uint64_t key,
                            gpu_program *program) {
    buffer saved = {.host = device->base.host};
    program->cache_key = hash_bytes(key, device->properties.pipelineCacheUUID, VK_UUID_SIZE);
    program->cached_size = disk_cache_get(folder, program->cache_key, &saved) ? saved.size : 0;
    const VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                            .initialDataSize = program->cached_size,
                                            .pInitialData = saved.data};
    VkPipelineCache cache;
    VkResult result = device->instance.vk.CreatePipelineCache(device->handle, &info, NULL, &cache);
    buffer_free(&saved);
    TRY(vulkan_status(result, "create a pipeline cache"));
    program->cache = cache;
    if (folder)
        buffer_add(&program->cache_folder, folder);
    return buffer_status(&program->cache_folder);
}

void vulkan_program_save_cache(vulkan_device *device, gpu_program *program) {
    const GladVulkanContext *vk = &device->instance.vk;
    size_t size = 0;
    if (!program->cache_folder.size ||
        vk->GetPipelineCacheData(device->handle, program->cache, &size, NULL) != VK_SUCCESS ||
        size <= program->cached_size)
        return;
    void *data = host_alloc_raw(device->base.host, size);
    if (data && vk->GetPipelineCacheData(device->handle, program->cache, &size, data) == VK_SUCCESS)
        disk_cache_put(device->base.host, program->cache_folder.data, program->cache_key, data, size, "", 0);
    program->cached_size = size;
    host_free(device->base.host, data);
}

static void free_program(gpu *gpu, void *resource) {
    const vulkan_device *device = vulkan_of(gpu);
    const GladVulkanContext *vk = &device->instance.vk;
    gpu_program *program = resource;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        vk->DestroyShaderModule(device->handle, program->stages[stage], NULL);
    vk->DestroyPipelineLayout(device->handle, program->layout, NULL);
    vk->DestroyPipelineCache(device->handle, program->cache, NULL);
    buffer_free(&program->cache_folder);
}

hm_status vulkan_program_prepare(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_program)))
        return FAIL_MEMORY();
    (*out)->cache_folder.host = gpu->host;
    hm_status status = create_layout(vulkan_of(gpu), desc->sets, *out);
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

/* Another thread may be using the device, so this must not write to it. That rules out VULKAN_CREATE. */
hm_status vulkan_program_compile(gpu *gpu, const gpu_program_desc *desc, gpu_program *program) {
    uint64_t key = bytecode_key("SPIR-V", desc->source);
    TRY(create_modules(vulkan_of(gpu), desc, key, program));
    return load_cache(vulkan_of(gpu), desc->cache_folder, key, program);
}

/* Creates a program's shader modules and layout. The disk cache keeps its SPIR-V and the driver's pipeline
   cache. */
#include "core/disk_cache.h"
#include "gpu/vulkan/vulkan_device.h"
#include "shader/export.h"

static uint64_t hash_source(const program_source *source) {
    uint64_t hash = hash_string(0, "spirv");
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        hash = hash_string(hash, buffer_text(&source->stages[stage].text));
    return hash;
}

static hm_status find_spirv(const host *host, const gpu_program_desc *desc, uint64_t key,
                            buffer code[HM_STAGE_COUNT]) {
    bool is_cached = true;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        if (desc->source->stages[stage].text.size)
            is_cached &= disk_cache_get(desc->cache_folder, key + stage, &code[stage]);
    if (is_cached)
        return HM_OK;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++) {
        buffer_free(&code[stage]);
        code[stage] = (buffer){.host = host};
    }
    TRY(export_spirv(host, desc->source, desc->file, desc->report, code));
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++) {
        TRY(buffer_status(&code[stage]));
        if (code[stage].size)
            disk_cache_put(host, desc->cache_folder, key + stage, code[stage].data, code[stage].size, "", 0);
    }
    return HM_OK;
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
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        code[stage] = (buffer){.host = device->base.host};
    hm_status status = find_spirv(device->base.host, desc, key, code);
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
        uint32_t count = 0;
        while (count < GPU_MAX_SET_TEXTURES && sets[set].textures[count])
            count++;
        program->texture_counts[set] = count;
        TRY(vulkan_set_layout(device, count, &layouts[set]));
    }
    const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = SET_COUNT, .pSetLayouts = layouts};
    return VULKAN_CREATE(device, PipelineLayout, &info, &program->layout, "lay out a program");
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
    TRY(vulkan_status(result, "make a pipeline cache"));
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

static void free_program(vulkan_device *device, void *resource) {
    const GladVulkanContext *vk = &device->instance.vk;
    gpu_program *program = resource;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        vk->DestroyShaderModule(device->handle, program->stages[stage], NULL);
    vk->DestroyPipelineLayout(device->handle, program->layout, NULL);
    vk->DestroyPipelineCache(device->handle, program->cache, NULL);
    buffer_free(&program->cache_folder);
}

hm_status vulkan_program_prepare(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    if (!(*out = vulkan_resource_create(gpu, sizeof **out, free_program)))
        return FAIL_MEMORY();
    (*out)->cache_folder.host = gpu->host;
    hm_status status = create_layout(vulkan_of(gpu), desc->sets, *out);
    *out = vulkan_resource_or_destroy(gpu, *out, status);
    return status;
}

/* This only reads the device, which another thread may be using. So it cannot use VULKAN_CREATE. */
hm_status vulkan_program_compile(gpu *gpu, const gpu_program_desc *desc, gpu_program *program) {
    uint64_t key = hash_source(desc->source);
    TRY(create_modules(vulkan_of(gpu), desc, key, program));
    return load_cache(vulkan_of(gpu), desc->cache_folder, key, program);
}

hm_status vulkan_program_create(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    TRY(vulkan_program_prepare(gpu, desc, out));
    hm_status status = vulkan_program_compile(gpu, desc, *out);
    *out = vulkan_resource_or_destroy(gpu, *out, status);
    return status;
}

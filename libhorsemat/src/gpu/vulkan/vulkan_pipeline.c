/* Implements pipelines, and maps the clip space of gpu.h to Vulkan's. */
#include "gpu/vertex_layout.h"
#include "gpu/vulkan/vulkan_device.h"

/* Row 0 is at Y = -1 in both clip spaces, so nothing is flipped. But Vulkan calls that row the top, which
   swaps the winding order. Depth starts at -1 through VK_EXT_depth_clip_control, or else the shaders remap
   it. */
static const VkFrontFace FRONT_FACES[] = {VK_FRONT_FACE_CLOCKWISE,
                                          VK_FRONT_FACE_COUNTER_CLOCKWISE}; /* indexed by is_mirrored */
static const VkPipelineViewportDepthClipControlCreateInfoEXT DEPTH_RANGE = {
    VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, .negativeOneToOne = VK_TRUE};

static const VkDynamicState DYNAMIC_STATES[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
static const VkPipelineDynamicStateCreateInfo DYNAMIC = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                         .dynamicStateCount = COUNT_OF(DYNAMIC_STATES),
                                                         .pDynamicStates = DYNAMIC_STATES};
static const VkPipelineTessellationStateCreateInfo PATCHES = {
    VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};

/* Holds all that a VkGraphicsPipelineCreateInfo points to. */
typedef struct pipeline_info {
    VkPipelineShaderStageCreateInfo stages[HM_STAGE_COUNT];
    uint32_t stage_count;
    VkVertexInputAttributeDescription attributes[MAX_ATTRIBUTES];
    VkVertexInputBindingDescription buffers[SLOT_COUNT];
    VkPipelineVertexInputStateCreateInfo input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineRasterizationStateCreateInfo raster;
    VkPipelineMultisampleStateCreateInfo samples;
    VkPipelineDepthStencilStateCreateInfo depth;
    VkPipelineColorBlendAttachmentState factors;
    VkPipelineColorBlendStateCreateInfo blend;
    VkFormat color_format;
    VkPipelineRenderingCreateInfo targets;
} pipeline_info;

static void describe_stages(const gpu_program *program, pipeline_info *pipeline_info) {
    static const VkShaderStageFlagBits STAGES[HM_STAGE_COUNT] = {
        VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, VK_SHADER_STAGE_GEOMETRY_BIT,
        VK_SHADER_STAGE_FRAGMENT_BIT};
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        if (program->stages[stage])
            pipeline_info->stages[pipeline_info->stage_count++] = (VkPipelineShaderStageCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = STAGES[stage],
                .module = program->stages[stage], .pName = "main"};
    pipeline_info->assembly = (VkPipelineInputAssemblyStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = program->stages[HM_STAGE_TESS_EVAL] ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                                        : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
}

static void describe_input(const gpu_pipeline_desc *desc, pipeline_info *pipeline_info) {
    static const VkFormat FLOATS[] = {
        [2] = VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT};
    const vertex_layout layout = vertex_layout_of(desc);
    pipeline_info->input =
        (VkPipelineVertexInputStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                               .pVertexBindingDescriptions = pipeline_info->buffers,
                                               .vertexAttributeDescriptionCount = layout.attribute_count,
                                               .pVertexAttributeDescriptions = pipeline_info->attributes};
    for (vertex_slot slot = 0; slot < SLOT_COUNT; slot++)
        if (layout.strides[slot])
            pipeline_info->buffers[pipeline_info->input.vertexBindingDescriptionCount++] =
                (VkVertexInputBindingDescription){slot, layout.strides[slot],
                                                  slot == SLOT_INSTANCES ? VK_VERTEX_INPUT_RATE_INSTANCE
                                                                         : VK_VERTEX_INPUT_RATE_VERTEX};
    for (uint32_t i = 0; i < layout.attribute_count; i++) {
        const struct vertex_input *each = &layout.attributes[i];
        pipeline_info->attributes[i] = (VkVertexInputAttributeDescription){
            each->location, each->slot, FLOATS[each->floats], each->offset};
    }
}

static void describe_raster_and_depth(const gpu_pipeline_desc *desc, pipeline_info *pipeline_info) {
    static const VkCullModeFlags CULLS[] = {[GPU_CULL_BACK] = VK_CULL_MODE_BACK_BIT,
                                            [GPU_CULL_FRONT] = VK_CULL_MODE_FRONT_BIT,
                                            [GPU_CULL_NONE] = VK_CULL_MODE_NONE};
    static const VkCompareOp COMPARES[] = {[GPU_COMPARE_LESS_EQUAL] = VK_COMPARE_OP_LESS_OR_EQUAL,
                                           [GPU_COMPARE_LESS] = VK_COMPARE_OP_LESS,
                                           [GPU_COMPARE_EQUAL] = VK_COMPARE_OP_EQUAL,
                                           [GPU_COMPARE_NOT_EQUAL] = VK_COMPARE_OP_NOT_EQUAL,
                                           [GPU_COMPARE_GREATER] = VK_COMPARE_OP_GREATER,
                                           [GPU_COMPARE_GREATER_EQUAL] = VK_COMPARE_OP_GREATER_OR_EQUAL,
                                           [GPU_COMPARE_ALWAYS] = VK_COMPARE_OP_ALWAYS,
                                           [GPU_COMPARE_NEVER] = VK_COMPARE_OP_NEVER};
    pipeline_info->raster = (VkPipelineRasterizationStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .cullMode = CULLS[desc->cull],
        .frontFace = FRONT_FACES[desc->is_mirrored != 0], .lineWidth = 1};
    pipeline_info->samples = (VkPipelineMultisampleStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = (VkSampleCountFlagBits)MAX(desc->samples, 1),
        .alphaToCoverageEnable = desc->alpha_to_coverage, .alphaToOneEnable = desc->alpha_to_coverage};
    pipeline_info->depth = (VkPipelineDepthStencilStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable =
            desc->has_depth && (desc->depth_compare != GPU_COMPARE_ALWAYS || desc->depth_write),
        .depthWriteEnable = desc->has_depth && desc->depth_write,
        .depthCompareOp = COMPARES[desc->depth_compare]};
}

static void describe_targets(const gpu_pipeline_desc *desc, pipeline_info *pipeline_info) {
    /* The source and destination factors, for colour and then for alpha. Targets hold premultiplied
       colour. */
    static const VkBlendFactor FACTORS[][4] = {
        [GPU_BLEND_ALPHA] = {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                             VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
        [GPU_BLEND_PREMULTIPLIED] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                     VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
        [GPU_BLEND_ADDITIVE] = {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ZERO,
                                VK_BLEND_FACTOR_ONE},
        [GPU_BLEND_MULTIPLY] = {VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA, VK_BLEND_FACTOR_SRC1_COLOR,
                                VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA}};
    const VkBlendFactor *factors = FACTORS[desc->blend];
    bool has_color = desc->color_format != GPU_DEPTH;
    pipeline_info->factors =
        (VkPipelineColorBlendAttachmentState){desc->blend != GPU_BLEND_NONE,
                                              factors[0],
                                              factors[1],
                                              VK_BLEND_OP_ADD,
                                              factors[2],
                                              factors[3],
                                              VK_BLEND_OP_ADD,
                                              VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                                  VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
    pipeline_info->blend = (VkPipelineColorBlendStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = has_color,
        .pAttachments = &pipeline_info->factors};
    pipeline_info->color_format = vulkan_format(desc->color_format);
    pipeline_info->targets = (VkPipelineRenderingCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = has_color,
        .pColorAttachmentFormats = &pipeline_info->color_format,
        .depthAttachmentFormat = desc->has_depth ? vulkan_format(GPU_DEPTH) : VK_FORMAT_UNDEFINED};
}

static void free_pipeline(gpu *gpu, void *pipeline) {
    const vulkan_device *device = vulkan_of(gpu);
    device->instance.vk.DestroyPipeline(device->handle, ((gpu_pipeline *)pipeline)->handle, NULL);
}

hm_status vulkan_pipeline_create(gpu *gpu, const gpu_pipeline_desc *desc, gpu_pipeline **out) {
    vulkan_device *device = vulkan_of(gpu);
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_pipeline)))
        return FAIL_MEMORY();
    (*out)->program = desc->program;
    pipeline_info pipeline_info = {0};
    describe_stages(desc->program, &pipeline_info);
    describe_input(desc, &pipeline_info);
    describe_raster_and_depth(desc, &pipeline_info);
    describe_targets(desc, &pipeline_info);
    const VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .pNext = gpu->dialect.remaps_depth ? NULL : &DEPTH_RANGE, .viewportCount = 1, .scissorCount = 1};
    const VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .pNext = &pipeline_info.targets,
                                               .stageCount = pipeline_info.stage_count,
                                               .pStages = pipeline_info.stages,
                                               .pVertexInputState = &pipeline_info.input,
                                               .pInputAssemblyState = &pipeline_info.assembly,
                                               .pTessellationState = &PATCHES,
                                               .pViewportState = &viewport,
                                               .pRasterizationState = &pipeline_info.raster,
                                               .pMultisampleState = &pipeline_info.samples,
                                               .pDepthStencilState = &pipeline_info.depth,
                                               .pColorBlendState = &pipeline_info.blend,
                                               .pDynamicState = &DYNAMIC,
                                               .layout = desc->program->layout};
    VkResult result = device->instance.vk.CreateGraphicsPipelines(device->handle, desc->program->cache, 1,
                                                                  &info, NULL, &(*out)->handle);
    vulkan_program_save_cache(device, desc->program);
    hm_status status = vulkan_status(result, "create a pipeline");
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

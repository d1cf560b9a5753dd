/* Implements pipelines. The shaders have already converted positions from the clip space of gpu.h to
   Direct3D's. */
#include "gpu/d3d12/d3d12_device.h"

#include <string.h>

static D3D12_INPUT_LAYOUT_DESC describe_input(const gpu_pipeline_desc *desc,
                                              D3D12_INPUT_ELEMENT_DESC elements[MAX_ATTRIBUTES]) {
    static const DXGI_FORMAT FLOATS[] = {
        [2] = DXGI_FORMAT_R32G32_FLOAT, DXGI_FORMAT_R32G32B32_FLOAT, DXGI_FORMAT_R32G32B32A32_FLOAT};
    const vertex_layout layout = vertex_layout_of(desc);
    for (uint32_t i = 0; i < layout.attribute_count; i++) {
        const struct vertex_input *each = &layout.attributes[i];
        const bool is_instanced = each->slot == SLOT_INSTANCES;
        elements[i] = (D3D12_INPUT_ELEMENT_DESC){"TEXCOORD",
                                                 each->location,
                                                 FLOATS[each->floats],
                                                 each->slot,
                                                 each->offset,
                                                 is_instanced ? D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA
                                                              : D3D12_INPUT_CLASSIFICATION_PER_VERTEX_DATA,
                                                 is_instanced};
    }
    return (D3D12_INPUT_LAYOUT_DESC){layout.attribute_count ? elements : NULL, layout.attribute_count};
}

/* Row 0 is the top row in Direct3D, so a face that is counter-clockwise in gpu.h is clockwise here. */
static D3D12_RASTERIZER_DESC describe_rasterizer(const gpu_pipeline_desc *desc) {
    static const D3D12_CULL_MODE CULLS[] = {[GPU_CULL_NONE] = D3D12_CULL_MODE_NONE,
                                            [GPU_CULL_BACK] = D3D12_CULL_MODE_BACK,
                                            [GPU_CULL_FRONT] = D3D12_CULL_MODE_FRONT};
    return (D3D12_RASTERIZER_DESC){D3D12_FILL_MODE_SOLID, CULLS[desc->cull],
                                   .FrontCounterClockwise = desc->is_mirrored != 0, .DepthClipEnable = TRUE};
}

static D3D12_DEPTH_STENCIL_DESC describe_depth(const gpu_pipeline_desc *desc) {
    static const D3D12_COMPARISON_FUNC COMPARES[] = {
        [GPU_COMPARE_ALWAYS] = D3D12_COMPARISON_FUNC_ALWAYS,
        [GPU_COMPARE_NEVER] = D3D12_COMPARISON_FUNC_NEVER,
        [GPU_COMPARE_LESS] = D3D12_COMPARISON_FUNC_LESS,
        [GPU_COMPARE_LESS_EQUAL] = D3D12_COMPARISON_FUNC_LESS_EQUAL,
        [GPU_COMPARE_EQUAL] = D3D12_COMPARISON_FUNC_EQUAL,
        [GPU_COMPARE_NOT_EQUAL] = D3D12_COMPARISON_FUNC_NOT_EQUAL,
        [GPU_COMPARE_GREATER] = D3D12_COMPARISON_FUNC_GREATER,
        [GPU_COMPARE_GREATER_EQUAL] = D3D12_COMPARISON_FUNC_GREATER_EQUAL,
    };
    const D3D12_DEPTH_STENCILOP_DESC no_stencil = {D3D12_STENCIL_OP_KEEP, D3D12_STENCIL_OP_KEEP,
                                                   D3D12_STENCIL_OP_KEEP, D3D12_COMPARISON_FUNC_ALWAYS};
    return (D3D12_DEPTH_STENCIL_DESC){
        .DepthEnable = desc->has_depth && (desc->depth_compare != GPU_COMPARE_ALWAYS || desc->depth_write),
        .DepthWriteMask = desc->depth_write ? D3D12_DEPTH_WRITE_MASK_ALL : D3D12_DEPTH_WRITE_MASK_ZERO,
        .DepthFunc = COMPARES[desc->depth_compare],
        .FrontFace = no_stencil,
        .BackFace = no_stencil};
}

/* Alpha to coverage stays off, because the shaders write the sample mask themselves. */
static D3D12_BLEND_DESC describe_blending(const gpu_pipeline_desc *desc) {
    /* The source and destination factors, for colour and then for alpha. */
    static const D3D12_BLEND FACTORS[][4] = {
        [GPU_BLEND_NONE] = {D3D12_BLEND_ONE, D3D12_BLEND_ZERO, D3D12_BLEND_ONE, D3D12_BLEND_ZERO},
        [GPU_BLEND_ALPHA] = {D3D12_BLEND_SRC_ALPHA, D3D12_BLEND_INV_SRC_ALPHA, D3D12_BLEND_ONE,
                             D3D12_BLEND_INV_SRC_ALPHA},
        [GPU_BLEND_PREMULTIPLIED] = {D3D12_BLEND_ONE, D3D12_BLEND_INV_SRC_ALPHA, D3D12_BLEND_ONE,
                                     D3D12_BLEND_INV_SRC_ALPHA},
        [GPU_BLEND_ADDITIVE] = {D3D12_BLEND_SRC_ALPHA, D3D12_BLEND_ONE, D3D12_BLEND_ZERO, D3D12_BLEND_ONE},
        [GPU_BLEND_MULTIPLY] = {D3D12_BLEND_INV_DEST_ALPHA, D3D12_BLEND_SRC1_COLOR, D3D12_BLEND_ONE,
                                D3D12_BLEND_INV_SRC_ALPHA},
    };
    const D3D12_BLEND *factors = FACTORS[desc->blend];
    return (D3D12_BLEND_DESC){.RenderTarget[0] = {desc->blend != GPU_BLEND_NONE, FALSE, factors[0],
                                                  factors[1], D3D12_BLEND_OP_ADD, factors[2], factors[3],
                                                  D3D12_BLEND_OP_ADD, D3D12_LOGIC_OP_NOOP,
                                                  D3D12_COLOR_WRITE_ENABLE_ALL}};
}

hm_status d3d12_create_pipeline_state(const d3d12_device *device, const gpu_pipeline_desc *desc,
                                      ID3D12RootSignature *signature, const buffer code[HM_STAGE_COUNT],
                                      ID3D12PipelineState **out) {
    D3D12_INPUT_ELEMENT_DESC elements[MAX_ATTRIBUTES];
    const bool has_color = desc->color_format != GPU_DEPTH;
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC state = {
        .pRootSignature = signature,
        .VS = {code[HM_STAGE_VERTEX].data, code[HM_STAGE_VERTEX].size},
        .PS = {code[HM_STAGE_FRAGMENT].data, code[HM_STAGE_FRAGMENT].size},
        .BlendState = describe_blending(desc),
        .SampleMask = UINT32_MAX,
        .RasterizerState = describe_rasterizer(desc),
        .DepthStencilState = describe_depth(desc),
        .InputLayout = describe_input(desc, elements),
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = has_color,
        .RTVFormats[0] = has_color ? d3d12_format(desc->color_format) : DXGI_FORMAT_UNKNOWN,
        .DSVFormat = desc->has_depth ? d3d12_format(GPU_DEPTH) : DXGI_FORMAT_UNKNOWN,
        .SampleDesc.Count = MAX(desc->samples, 1),
    };
    return d3d12_status(ID3D12Device_CreateGraphicsPipelineState(device->handle, &state,
                                                                 &IID_ID3D12PipelineState, (void **)out),
                        "create a pipeline");
}

static void free_pipeline(gpu *gpu, void *pipeline) {
    (void)gpu;
    d3d12_release(((gpu_pipeline *)pipeline)->handle);
}

hm_status d3d12_pipeline_create(gpu *gpu, const gpu_pipeline_desc *desc, gpu_pipeline **out) {
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_pipeline)))
        return FAIL_MEMORY();
    const vertex_layout layout = vertex_layout_of(desc);
    memcpy((*out)->strides, layout.strides, sizeof layout.strides);
    (*out)->program = desc->program;
    hm_status status = d3d12_create_pipeline_state(d3d12_of(gpu), desc, desc->program->signature,
                                                   desc->program->code, &(*out)->handle);
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

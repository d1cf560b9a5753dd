/* Makes a target's mips by drawing each level from the one before, since Direct3D 12 has no blit. */
#include "gpu/d3d12/d3d12_device.h"

static const char VERTEX_SHADER[] =
    "void main(uint id : SV_VertexID, out float2 uv : TEXCOORD0, out float4 position : SV_Position) {\n"
    "    uv = float2(id == 1 ? 2 : 0, id == 2 ? 2 : 0);\n"
    "    position = float4(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1);\n"
    "}\n";

static const char PIXEL_SHADER[] = "Texture2D larger : register(t0);\n"
                                   "SamplerState bilinear : register(s0);\n"
                                   "float4 main(float2 uv : TEXCOORD0) : SV_Target {\n"
                                   "    return larger.SampleLevel(bilinear, uv, 0);\n"
                                   "}\n";

static hm_status create_signature(d3d12_device *device) {
    const D3D12_TEXTURE_ADDRESS_MODE clamp = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
    const D3D12_STATIC_SAMPLER_DESC bilinear = {
        D3D12_FILTER_MIN_MAG_LINEAR_MIP_POINT,        clamp, clamp, clamp, .MaxAnisotropy = 1,
        .ComparisonFunc = D3D12_COMPARISON_FUNC_NEVER};
    const D3D12_DESCRIPTOR_RANGE range = {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, .NumDescriptors = 1};
    const D3D12_ROOT_PARAMETER table = {D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
                                        .DescriptorTable = {1, &range}};
    return d3d12_create_signature(
        device, &(D3D12_ROOT_SIGNATURE_DESC){1, &table, 1, &bilinear, D3D12_ROOT_SIGNATURE_FLAG_NONE},
        &device->mips.signature);
}

static hm_status ensure_pipeline(d3d12_device *device, gpu_format format) {
    if (device->mips.pipelines[format])
        return HM_OK;
    if (!device->mips.signature)
        TRY(create_signature(device));
    buffer code[HM_STAGE_COUNT] = {
        [HM_STAGE_VERTEX].host = device->base.host, [HM_STAGE_FRAGMENT].host = device->base.host};
    hm_status status = d3d12_compile(device, VERTEX_SHADER, HM_STAGE_VERTEX, NULL, &code[HM_STAGE_VERTEX]);
    if (status == HM_OK)
        status = d3d12_compile(device, PIXEL_SHADER, HM_STAGE_FRAGMENT, NULL, &code[HM_STAGE_FRAGMENT]);
    if (status == HM_OK)
        status = d3d12_create_pipeline_state(device, &(gpu_pipeline_desc){.color_format = format},
                                             device->mips.signature, code, &device->mips.pipelines[format]);
    buffer_free(&code[HM_STAGE_VERTEX]);
    buffer_free(&code[HM_STAGE_FRAGMENT]);
    return status;
}

static hm_status draw_level(d3d12_device *device, const gpu_texture *texture, uint32_t level) {
    TRY(d3d12_descriptors_reserve(device));
    const D3D12_CPU_DESCRIPTOR_HANDLE target = d3d12_target_view(device, texture, level);
    d3d12_barrier(device, texture->resource.handle, level, D3D12_SAMPLED_STATE,
                  D3D12_RESOURCE_STATE_RENDER_TARGET);
    COMMAND(device, OMSetRenderTargets, 1, &target, FALSE, NULL);
    d3d12_set_viewport(device, 0, 0, MAX(texture->desc.width >> level, 1),
                       MAX(texture->desc.height >> level, 1));
    COMMAND(device, SetGraphicsRootSignature, device->mips.signature);
    COMMAND(device, SetGraphicsRootDescriptorTable, 0, d3d12_table_of_level(device, texture, level - 1));
    COMMAND(device, DrawInstanced, 3, 1, 0, 0);
    d3d12_barrier(device, texture->resource.handle, level, D3D12_RESOURCE_STATE_RENDER_TARGET,
                  D3D12_SAMPLED_STATE);
    return HM_OK;
}

void d3d12_texture_make_mips(gpu *gpu, gpu_texture *texture) {
    d3d12_device *device = d3d12_of(gpu);
    if (!explicit_record_status(gpu, ensure_pipeline(device, texture->desc.format)))
        return;
    d3d12_use_texture(device, texture, D3D12_SAMPLED_STATE);
    COMMAND(device, SetPipelineState, device->mips.pipelines[texture->desc.format]);
    COMMAND(device, IASetPrimitiveTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    for (uint32_t level = 1; level < texture->desc.levels; level++)
        if (!explicit_record_status(gpu, draw_level(device, texture, level)))
            return;
}

void d3d12_mips_close(d3d12_device *device) {
    for (size_t i = 0; i < COUNT_OF(device->mips.pipelines); i++)
        d3d12_release(device->mips.pipelines[i]);
    d3d12_release(device->mips.signature);
}

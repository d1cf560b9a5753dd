/* Creates a program's root signature and bytecode. GLSL is compiled to SPIR-V, translated to HLSL, and
   compiled by the system's compiler. The disk cache keeps the result. */
#include "gpu/bytecode.h"
#include "gpu/d3d12/d3d12_device.h"
#include "shader/compile_log.h"
#include "shader/export.h"

#include <string.h>

/* The driver optimises the bytecode anyway, and the compiler's optimiser would take most of the first frame's
   time. */
enum { COMPILE_FLAGS = D3DCOMPILE_SKIP_OPTIMIZATION };

/* The compiler removes isnan() unless all arithmetic is IEEE strict, so this macro tests the bits. */
static const char PROLOGUE[] = "#define isnan(x) ((asuint(x) & 0x7FFFFFFF) > 0x7F800000)\n";

static hm_status report_log(ID3DBlob *log, HRESULT result, hm_stage stage, const gpu_program_desc *desc) {
    if (!log || !desc)
        return d3d12_status(result, "compile a shader");
    compile_log_report(ID3D10Blob_GetBufferPointer(log), &desc->source->stages[stage], desc->file,
                       desc->report);
    return report_status(desc->report);
}

hm_status d3d12_compile(const d3d12_device *device, const char *hlsl, hm_stage stage,
                        const gpu_program_desc *desc, buffer *code) {
    ID3DBlob *compiled = NULL, *log = NULL;
    const HRESULT result =
        device->compile(hlsl, strlen(hlsl), "0", NULL, NULL, "main",
                        stage == HM_STAGE_VERTEX ? "vs_5_1" : "ps_5_1", COMPILE_FLAGS, 0, &compiled, &log);
    if (SUCCEEDED(result))
        buffer_add_bytes(code, ID3D10Blob_GetBufferPointer(compiled), ID3D10Blob_GetBufferSize(compiled));
    const hm_status status = SUCCEEDED(result) ? buffer_status(code) : report_log(log, result, stage, desc);
    d3d12_release(compiled);
    d3d12_release(log);
    return status;
}

static hm_status try_stages(const gpu *gpu, const gpu_program_desc *desc, bool keeps_lines,
                            buffer code[HM_STAGE_COUNT]) {
    buffer hlsl[HM_STAGE_COUNT];
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++) {
        hlsl[stage] = (buffer){.host = gpu->host};
        if (desc->source->stages[stage].text.size)
            buffer_add(&hlsl[stage], PROLOGUE);
    }
    hm_status status =
        export_stages(gpu->host, desc->source, HM_TARGET_HLSL, keeps_lines, desc->file, desc->report, hlsl);
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++) {
        if (status == HM_OK && hlsl[stage].size)
            status = d3d12_compile((const d3d12_device *)gpu, hlsl[stage].data, stage,
                                   keeps_lines ? desc : NULL, &code[stage]);
        buffer_free(&hlsl[stage]);
    }
    return status;
}

/* SPIRV-Cross fails on some shaders when it emits #line directives. So they are used only in a second
   attempt, to locate an error. */
static hm_status compile_stages(const gpu *gpu, const gpu_program_desc *desc, buffer code[HM_STAGE_COUNT]) {
    const hm_status status = try_stages(gpu, desc, false, code);
    if (status != HM_ERROR_DEVICE)
        return status;
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++)
        buffer_truncate(&code[stage], 0);
    return try_stages(gpu, desc, true, code);
}

hm_status d3d12_create_signature(const d3d12_device *device, const D3D12_ROOT_SIGNATURE_DESC *desc,
                                 ID3D12RootSignature **out) {
    ID3DBlob *serialized;
    TRY(d3d12_status(device->serialize(desc, D3D_ROOT_SIGNATURE_VERSION_1, &serialized, NULL),
                     "create a root signature"));
    const HRESULT result = ID3D12Device_CreateRootSignature(
        device->handle, 0, ID3D10Blob_GetBufferPointer(serialized), ID3D10Blob_GetBufferSize(serialized),
        &IID_ID3D12RootSignature, (void **)out);
    d3d12_release(serialized);
    return d3d12_status(result, "create a root signature");
}

static hm_status create_signature(const d3d12_device *device, gpu_program *program) {
    D3D12_ROOT_PARAMETER parameters[COUNT_OF(program->layout.parameters)];
    D3D12_DESCRIPTOR_RANGE ranges[COUNT_OF(program->layout.parameters)];
    for (uint32_t i = 0; i < program->layout.count; i++) {
        const root_parameter *each = &program->layout.parameters[i];
        if (each->kind == ROOT_BLOCK) {
            parameters[i] =
                (D3D12_ROOT_PARAMETER){D3D12_ROOT_PARAMETER_TYPE_CBV, .Descriptor.RegisterSpace = each->set};
            continue;
        }
        ranges[i] =
            (D3D12_DESCRIPTOR_RANGE){each->kind == ROOT_SAMPLERS ? D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER
                                                                 : D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
                                     each->count, .BaseShaderRegister = 1, .RegisterSpace = each->set};
        parameters[i] = (D3D12_ROOT_PARAMETER){D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
                                               .DescriptorTable = {1, &ranges[i]}};
    }
    const D3D12_ROOT_SIGNATURE_DESC desc = {program->layout.count, parameters,
                                            .Flags =
                                                D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    return d3d12_create_signature(device, &desc, &program->signature);
}

static void free_program(gpu *gpu, void *resource) {
    gpu_program *program = resource;
    (void)gpu;
    d3d12_release(program->signature);
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++)
        buffer_free(&program->code[stage]);
}

hm_status d3d12_program_prepare(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    if (!(*out = explicit_resource_create(gpu, sizeof **out, free_program)))
        return FAIL_MEMORY();
    for (bind_set set = 0; set < SET_COUNT; set++)
        root_signature_add_set(&(*out)->layout, set, desc->sets[set].block,
                               gpu_set_texture_count(&desc->sets[set]));
    hm_status status = create_signature(d3d12_of(gpu), *out);
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

hm_status d3d12_program_compile(gpu *gpu, const gpu_program_desc *desc, gpu_program *program) {
    return bytecode_find(gpu, desc, bytecode_key("DXBC", desc->source), compile_stages, program->code);
}

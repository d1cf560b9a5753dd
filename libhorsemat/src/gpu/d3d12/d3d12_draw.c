/* Implements passes and draws. */
#include "gpu/d3d12/d3d12_device.h"

#include <string.h>

void d3d12_set_viewport(d3d12_device *device, uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
    const D3D12_VIEWPORT viewport = {(float)x, (float)y, (float)width, (float)height, 0, 1};
    const D3D12_RECT scissor = {(LONG)x, (LONG)y, (LONG)(x + width), (LONG)(y + height)};
    COMMAND(device, RSSetViewports, 1, &viewport);
    COMMAND(device, RSSetScissorRects, 1, &scissor);
}

static void set_targets(d3d12_device *device, const gpu_pass_desc *desc) {
    static const float TRANSPARENT_BLACK[4] = {0};
    D3D12_CPU_DESCRIPTOR_HANDLE color = {0}, depth = {0};
    if (desc->color) {
        d3d12_use_texture(device, desc->color, D3D12_RESOURCE_STATE_RENDER_TARGET);
        color = d3d12_target_view(device, desc->color, 0);
        if (!desc->preserves_contents)
            COMMAND(device, ClearRenderTargetView, color, TRANSPARENT_BLACK, 0, NULL);
    }
    if (desc->depth) {
        d3d12_use_texture(device, desc->depth, D3D12_RESOURCE_STATE_DEPTH_WRITE);
        depth = d3d12_target_view(device, desc->depth, 0);
        if (!desc->preserves_contents)
            COMMAND(device, ClearDepthStencilView, depth, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, NULL);
    }
    COMMAND(device, OMSetRenderTargets, desc->color != NULL, desc->color ? &color : NULL, FALSE,
            desc->depth ? &depth : NULL);
}

void d3d12_pass_begin(gpu *gpu, const gpu_pass_desc *desc) {
    d3d12_device *device = d3d12_of(gpu);
    memset(device->shared.bindings, 0, sizeof device->shared.bindings);
    if (!explicit_track_pass(gpu, desc))
        return;
    set_targets(device, desc);
    const gpu_texture_desc *target = &(desc->color ? desc->color : desc->depth)->desc;
    if (desc->width)
        d3d12_set_viewport(device, desc->x, desc->y, desc->width, desc->height);
    else
        d3d12_set_viewport(device, 0, 0, target->width, target->height);
    COMMAND(device, IASetPrimitiveTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
}

/* Render targets keep their resource states until their next use, so ending a pass records nothing. */
void d3d12_pass_end(gpu *gpu) {
    (void)gpu;
}

void d3d12_set_pipeline(gpu *gpu, gpu_pipeline *pipeline) {
    d3d12_device *device = d3d12_of(gpu);
    if (explicit_track_pipeline(gpu, pipeline, pipeline->program))
        COMMAND(device, SetPipelineState, pipeline->handle);
}

void d3d12_set_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings) {
    d3d12_device *device = d3d12_of(gpu);
    explicit_track_bindings(gpu, set, bindings);
    gpu_bind_set *stored = &device->shared.bindings[set];
    /* A texture cannot be a render target and a shader resource at once. */
    for (uint32_t i = 0; i < stored->texture_count; i++)
        if (stored->textures[i].texture == device->shared.pass.color ||
            stored->textures[i].texture == device->shared.pass.depth)
            stored->textures[i].texture = NULL;
}

static void bind_block(d3d12_device *device, uint32_t index, const gpu_bind_set *bindings) {
    gpu_buffer *block = bindings->block ? bindings->block : device->dummy_block;
    d3d12_use_buffer(device, block, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER);
    COMMAND(device, SetGraphicsRootConstantBufferView, index,
            block->address + (bindings->block ? bindings->block_offset : 0));
}

static void use_textures(d3d12_device *device, const gpu_bind_set *bindings, uint32_t count) {
    for (uint32_t i = 0; i < MIN(count, bindings->texture_count); i++) {
        if (bindings->textures[i].texture) {
            d3d12_use_texture(device, bindings->textures[i].texture, D3D12_SAMPLED_STATE);
            device->base.counts.texture_binds++;
        }
    }
}

static hm_status bind_sets(d3d12_device *device) {
    const gpu_program *program = device->shared.program;
    TRY(d3d12_descriptors_reserve(device));
    /* Direct3D requires the heaps to be set before the root signature. */
    if (device->shared.dirty_sets == ~0U)
        COMMAND(device, SetGraphicsRootSignature, program->signature);
    for (uint32_t i = 0; i < program->layout.count; i++) {
        const root_parameter *each = &program->layout.parameters[i];
        if (!(device->shared.dirty_sets >> each->set & 1))
            continue;
        if (each->kind == ROOT_BLOCK) {
            bind_block(device, i, &device->shared.bindings[each->set]);
            continue;
        }
        if (each->kind == ROOT_TEXTURES)
            use_textures(device, &device->shared.bindings[each->set], each->count);
        D3D12_GPU_DESCRIPTOR_HANDLE table;
        TRY(d3d12_table_for(device, each, &table));
        COMMAND(device, SetGraphicsRootDescriptorTable, i, table);
    }
    device->shared.dirty_sets = 0;
    return HM_OK;
}

static void bind_vertices(d3d12_device *device, vertex_slot slot, gpu_buffer *buffer, size_t offset) {
    const uint32_t stride = device->shared.pipeline->strides[slot];
    if (!stride)
        return;
    const D3D12_VERTEX_BUFFER_VIEW view = {buffer->address + offset, buffer->size - (uint32_t)offset, stride};
    d3d12_use_buffer(device, buffer, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER);
    COMMAND(device, IASetVertexBuffers, slot, 1, &view);
}

void d3d12_draw(gpu *gpu, const gpu_draw *draw) {
    d3d12_device *device = d3d12_of(gpu);
    if (device->shared.is_lost || !explicit_record_status(gpu, bind_sets(device)))
        return;
    if (!draw->vertices) {
        COMMAND(device, DrawInstanced, draw->count, 1, 0, 0);
        return;
    }
    bind_vertices(device, SLOT_VERTICES, draw->vertices, 0);
    bind_vertices(device, SLOT_INSTANCES, draw->instances, draw->instance_offset);
    bind_vertices(device, SLOT_OCCLUSION, draw->occlusion, 0);
    const D3D12_INDEX_BUFFER_VIEW indices = {draw->indices->address, draw->indices->size,
                                             DXGI_FORMAT_R32_UINT};
    d3d12_use_buffer(device, draw->indices, D3D12_RESOURCE_STATE_INDEX_BUFFER);
    COMMAND(device, IASetIndexBuffer, &indices);
    COMMAND(device, DrawIndexedInstanced, draw->count, MAX(draw->instance_count, 1), 0, 0, 0);
}

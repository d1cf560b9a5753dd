/* Implements passes and draws. */
#include "gpu/vulkan/vulkan_device.h"

static VkImageLayout layout_as_target(const gpu_texture *texture) {
    return texture->desc.format == GPU_DEPTH ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
                                             : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
}

static VkRenderingAttachmentInfo attach(vulkan_device *device, const gpu_texture *texture,
                                        VkClearValue start) {
    VkRenderingAttachmentInfo info = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                      .loadOp = device->shared.pass.preserves_contents
                                                    ? VK_ATTACHMENT_LOAD_OP_LOAD
                                                    : VK_ATTACHMENT_LOAD_OP_CLEAR,
                                      .clearValue = start};
    if (texture) {
        info.imageView = texture->target;
        info.imageLayout = layout_as_target(texture);
        vulkan_transition(device, texture, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, info.imageLayout);
    }
    return info;
}

void vulkan_pass_begin(gpu *gpu, const gpu_pass_desc *desc) {
    vulkan_device *device = vulkan_of(gpu);
    const GladVulkanContext *vk = &device->instance.vk;
    device->given_sets = 0;
    if (!explicit_track_pass(gpu, desc))
        return;
    const gpu_texture_desc *target = &(desc->color ? desc->color : desc->depth)->desc;
    const VkRect2D whole = {.extent = {target->width, target->height}};
    const VkRect2D area =
        desc->width ? (VkRect2D){{(int32_t)desc->x, (int32_t)desc->y}, {desc->width, desc->height}} : whole;
    const VkRenderingAttachmentInfo color = attach(device, desc->color, (VkClearValue){0});
    const VkRenderingAttachmentInfo depth =
        attach(device, desc->depth, (VkClearValue){.depthStencil.depth = 1});
    const VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = whole,
                                  .layerCount = 1,
                                  .colorAttachmentCount = desc->color != NULL,
                                  .pColorAttachments = &color,
                                  .pDepthAttachment = desc->depth ? &depth : NULL};
    const VkViewport viewport = {(float)area.offset.x,
                                 (float)area.offset.y,
                                 (float)area.extent.width,
                                 (float)area.extent.height,
                                 0,
                                 1};
    vk->CmdBeginRendering(device->commands, &info);
    vk->CmdSetViewport(device->commands, 0, 1, &viewport);
    vk->CmdSetScissor(device->commands, 0, 1, &area);
}

void vulkan_pass_end(gpu *gpu) {
    vulkan_device *device = vulkan_of(gpu);
    const gpu_texture *targets[] = {device->shared.pass.color, device->shared.pass.depth};
    if (device->shared.is_lost)
        return;
    device->instance.vk.CmdEndRendering(device->commands);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i])
            vulkan_transition(device, targets[i], layout_as_target(targets[i]),
                              VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
}

void vulkan_set_pipeline(gpu *gpu, gpu_pipeline *pipeline) {
    vulkan_device *device = vulkan_of(gpu);
    if (explicit_track_pipeline(gpu, pipeline, pipeline->program))
        device->instance.vk.CmdBindPipeline(device->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                            pipeline->handle);
}

void vulkan_set_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings) {
    explicit_track_bindings(gpu, set, bindings);
    vulkan_of(gpu)->given_sets |= 1U << set;
}

static hm_status bind_sets(vulkan_device *device) {
    const gpu_program *program = device->shared.program;
    for (bind_set set = 0; set < SET_COUNT; set++) {
        if (!((device->given_sets & device->shared.dirty_sets) >> set & 1))
            continue;
        VkDescriptorSet found;
        uint32_t offset =
            device->shared.bindings[set].block ? (uint32_t)device->shared.bindings[set].block_offset : 0;
        TRY(vulkan_set_for(device, &device->shared.bindings[set], program->texture_counts[set], &found));
        device->instance.vk.CmdBindDescriptorSets(device->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                                  program->layout, set, 1, &found, 1, &offset);
    }
    device->shared.dirty_sets = 0;
    return HM_OK;
}

void vulkan_draw(gpu *gpu, const gpu_draw *draw) {
    vulkan_device *device = vulkan_of(gpu);
    const GladVulkanContext *vk = &device->instance.vk;
    if (device->shared.is_lost || !explicit_record_status(gpu, bind_sets(device)))
        return;
    if (!draw->vertices) {
        vk->CmdDraw(device->commands, draw->count, 1, 0, 0);
        return;
    }
    const gpu_buffer *buffers[] = {draw->vertices, draw->instances, draw->occlusion};
    const VkDeviceSize offsets[] = {0, draw->instance_offset, 0};
    for (uint32_t i = 0; i < COUNT_OF(buffers); i++)
        if (buffers[i])
            vk->CmdBindVertexBuffers(device->commands, i, 1, &buffers[i]->handle, &offsets[i]);
    vk->CmdBindIndexBuffer(device->commands, draw->indices->handle, 0, VK_INDEX_TYPE_UINT32);
    vk->CmdDrawIndexed(device->commands, draw->count, MAX(draw->instance_count, 1), 0, 0, 0);
}

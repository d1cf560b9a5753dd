"""Draws a cooked folder from its SPIR-V, with Vulkan 1.3 and no display. It needs vulkan, NumPy and Pillow.

To stay short, it waits after each submission, keeps every image in the general layout, and frees nothing.
"""

import contextlib

import numpy as np
import scene
import vulkan as vk

CLIP_FROM_OPENGL = np.array([[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0.5, 0.5], [0, 0, 0, 1]])
TARGET_FORMAT = vk.VK_FORMAT_R16G16B16A16_SFLOAT
COLOR, GENERAL = vk.VK_IMAGE_ASPECT_COLOR_BIT, vk.VK_IMAGE_LAYOUT_GENERAL
BLOCK, TEXTURE = vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, vk.VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
STAGES = {"vert": vk.VK_SHADER_STAGE_VERTEX_BIT, "frag": vk.VK_SHADER_STAGE_FRAGMENT_BIT}
FLOATS = {
    2: vk.VK_FORMAT_R32G32_SFLOAT,
    3: vk.VK_FORMAT_R32G32B32_SFLOAT,
    4: vk.VK_FORMAT_R32G32B32A32_SFLOAT,
}
WRAPS = {
    "repeat": vk.VK_SAMPLER_ADDRESS_MODE_REPEAT,
    "clamp": vk.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
    "mirror": vk.VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
}
FILTERS = {"linear": vk.VK_FILTER_LINEAR, "nearest": vk.VK_FILTER_NEAREST}


def level_region(level, width, height):
    return vk.VkBufferImageCopy(
        imageSubresource=vk.VkImageSubresourceLayers(COLOR, level, 0, 1),
        imageExtent=vk.VkExtent3D(width, height, 1),
    )


class Device:
    """Generic Vulkan set-up and helpers. Nothing in this class is specific to horsemat."""

    def __init__(self):
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        self.physical = vk.vkEnumeratePhysicalDevices(instance)[0]
        families = vk.vkGetPhysicalDeviceQueueFamilyProperties(self.physical)
        family = next(i for i, each in enumerate(families) if each.queueFlags & vk.VK_QUEUE_GRAPHICS_BIT)
        info = vk.VkDeviceCreateInfo(
            pNext=vk.VkPhysicalDeviceDynamicRenderingFeatures(dynamicRendering=True),
            pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1])],
            pEnabledFeatures=vk.VkPhysicalDeviceFeatures(textureCompressionBC=True),
        )
        self.handle = vk.vkCreateDevice(self.physical, info, None)
        self.queue = vk.vkGetDeviceQueue(self.handle, family, 0)
        self.pool = self.create("CommandPool", queueFamilyIndex=family)

    def create(self, kind, **fields):
        return getattr(vk, f"vkCreate{kind}")(self.handle, getattr(vk, f"Vk{kind}CreateInfo")(**fields), None)

    def allocate(self, requirements, flags=0):
        memory = vk.vkGetPhysicalDeviceMemoryProperties(self.physical)
        allowed = (i for i in range(memory.memoryTypeCount) if requirements.memoryTypeBits >> i & 1)
        index = next(i for i in allowed if memory.memoryTypes[i].propertyFlags & flags == flags)
        info = vk.VkMemoryAllocateInfo(allocationSize=requirements.size, memoryTypeIndex=index)
        return vk.vkAllocateMemory(self.handle, info, None)

    @contextlib.contextmanager
    def commands(self):
        """Yield a command buffer, then submit it and wait until its writes are visible."""
        info = vk.VkCommandBufferAllocateInfo(commandPool=self.pool, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self.handle, info)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        yield commands
        any_access = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
        barrier = vk.VkMemoryBarrier(srcAccessMask=any_access, dstAccessMask=any_access)
        stages = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(commands, stages, stages, 0, 1, [barrier], 0, None, 0, None)
        vk.vkEndCommandBuffer(commands)
        vk.vkQueueSubmit(self.queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
        vk.vkQueueWaitIdle(self.queue)

    def buffer(self, usage, data):
        """Return a buffer that holds these bytes, and a view of its memory."""
        buffer = self.create("Buffer", size=len(data), usage=usage)
        visible = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        memory = self.allocate(vk.vkGetBufferMemoryRequirements(self.handle, buffer), visible)
        vk.vkBindBufferMemory(self.handle, buffer, memory, 0)
        mapped = vk.vkMapMemory(self.handle, memory, 0, len(data), 0)
        mapped[:] = data
        return buffer, mapped

    def image(self, usage, format, width, height, levels=1, samples=1):
        """Return an image and a view of it."""
        shape = {
            "extent": vk.VkExtent3D(width, height, 1),
            "mipLevels": levels,
            "arrayLayers": 1,
            "samples": samples,
        }
        image = self.create("Image", imageType=vk.VK_IMAGE_TYPE_2D, format=format, usage=usage, **shape)
        vk.vkBindImageMemory(
            self.handle, image, self.allocate(vk.vkGetImageMemoryRequirements(self.handle, image)), 0
        )
        whole = {"image": image, "subresourceRange": vk.VkImageSubresourceRange(COLOR, 0, levels, 0, 1)}
        with self.commands() as commands:
            stages = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
            barrier = vk.VkImageMemoryBarrier(newLayout=GENERAL, **whole)
            vk.vkCmdPipelineBarrier(commands, stages, stages, 0, 0, None, 0, None, 1, [barrier])
        return image, self.create("ImageView", viewType=vk.VK_IMAGE_VIEW_TYPE_2D, format=format, **whole)


class Renderer:
    def __init__(self, cooked, size):
        self.device = device = Device()
        self.cooked, self.size, self.frame = cooked, size, cooked.manifest["frame"]
        self.area = vk.VkRect2D(extent=vk.VkExtent2D(size, size))
        self.pipelines, self.views = {}, {}
        usage = vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT
        _, self.multisampled = device.image(usage, TARGET_FORMAT, size, size, samples=4)
        self.target, self.resolved = device.image(usage, TARGET_FORMAT, size, size)
        self.readback, self.pixels = device.buffer(
            vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT, bytes(8 * size * size)
        )
        self.vertices = scene.sphere(self.frame["vertex_inputs"])
        self.mesh, _ = device.buffer(vk.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, self.vertices.tobytes())
        self.frame_set = self.make_set(
            self.frame["frame_block"], cooked.frame_block(CLIP_FROM_OPENGL), self.frame["textures"]
        )
        self.object_set = self.make_set(self.frame["object_block"], cooked.object_block(), [])

    def upload(self, file):
        description = self.cooked.manifest["textures"][file]
        usage = vk.VK_IMAGE_USAGE_SAMPLED_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
        image, view = self.device.image(
            usage, *(description[key] for key in ("vk_format", "width", "height", "levels"))
        )
        with self.device.commands() as commands:
            for level, (width, height, data) in enumerate(self.cooked.levels(file)):
                staging, _ = self.device.buffer(vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT, data)
                vk.vkCmdCopyBufferToImage(
                    commands, staging, image, GENERAL, 1, [level_region(level, width, height)]
                )
        return view

    def texture_info(self, binding):
        file = binding["texture"]
        if file not in self.views:
            self.views[file] = self.upload(file)
        wrap_u, wrap_v = binding["sampler"]["wrap"]
        sampler = self.device.create(
            "Sampler",
            addressModeU=WRAPS[wrap_u],
            addressModeV=WRAPS[wrap_v],
            magFilter=FILTERS[binding["sampler"]["filter"]],
            minFilter=vk.VK_FILTER_LINEAR,
            mipmapMode=vk.VK_SAMPLER_MIPMAP_MODE_LINEAR,
            maxLod=vk.VK_LOD_CLAMP_NONE,
        )
        return vk.VkDescriptorImageInfo(sampler, self.views[file], GENERAL)

    def make_set(self, block, data, textures):
        """Return the layout and the descriptor set for a block, which may be None, and some textures."""
        entries = [(each["binding"], TEXTURE, {"pImageInfo": [self.texture_info(each)]}) for each in textures]
        if block:
            buffer, _ = self.device.buffer(vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, data)
            info = vk.VkDescriptorBufferInfo(buffer, 0, block["size"])
            entries.append((block["binding"], BLOCK, {"pBufferInfo": [info]}))
        stages = vk.VK_SHADER_STAGE_ALL_GRAPHICS
        bindings = [vk.VkDescriptorSetLayoutBinding(binding, kind, 1, stages) for binding, kind, _ in entries]
        layout = self.device.create("DescriptorSetLayout", pBindings=bindings or None)
        sizes = [vk.VkDescriptorPoolSize(kind, len(entries) + 1) for kind in (BLOCK, TEXTURE)]
        pool = self.device.create("DescriptorPool", maxSets=1, pPoolSizes=sizes)
        allocation = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[layout])
        descriptor_set = vk.vkAllocateDescriptorSets(self.device.handle, allocation)[0]
        for binding, kind, info in entries:
            write = vk.VkWriteDescriptorSet(
                dstSet=descriptor_set, dstBinding=binding, descriptorCount=1, descriptorType=kind, **info
            )
            vk.vkUpdateDescriptorSets(self.device.handle, 1, [write], 0, None)
        return layout, descriptor_set

    def make_pipeline(self, code, layout):
        """Create a pipeline. A single sphere needs no depth buffer, since its back faces are culled."""
        stages, attributes, offset = [], [], 0
        for stage, file in code.items():
            words = self.cooked.read(file)
            module = self.device.create("ShaderModule", codeSize=len(words), pCode=words)
            stages.append(
                vk.VkPipelineShaderStageCreateInfo(stage=STAGES[stage], module=module, pName="main")
            )
        for each in self.frame["vertex_inputs"]:
            attributes.append(
                vk.VkVertexInputAttributeDescription(each["location"], 0, FLOATS[each["floats"]], offset)
            )
            offset += 4 * each["floats"]
        parts = {
            "pNext": vk.VkPipelineRenderingCreateInfo(pColorAttachmentFormats=[TARGET_FORMAT]),
            "pVertexInputState": vk.VkPipelineVertexInputStateCreateInfo(
                pVertexBindingDescriptions=[
                    vk.VkVertexInputBindingDescription(0, offset, vk.VK_VERTEX_INPUT_RATE_VERTEX)
                ],
                pVertexAttributeDescriptions=attributes,
            ),
            "pInputAssemblyState": vk.VkPipelineInputAssemblyStateCreateInfo(
                topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
            ),
            "pViewportState": vk.VkPipelineViewportStateCreateInfo(
                pViewports=[vk.VkViewport(0, 0, self.size, self.size, 0, 1)], pScissors=[self.area]
            ),
            "pRasterizationState": vk.VkPipelineRasterizationStateCreateInfo(
                cullMode=vk.VK_CULL_MODE_BACK_BIT, frontFace=vk.VK_FRONT_FACE_COUNTER_CLOCKWISE, lineWidth=1
            ),
            "pMultisampleState": vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=4),
            "pColorBlendState": vk.VkPipelineColorBlendStateCreateInfo(
                pAttachments=[vk.VkPipelineColorBlendAttachmentState(colorWriteMask=0xF)]
            ),
        }
        info = vk.VkGraphicsPipelineCreateInfo(pStages=stages, layout=layout, **parts)
        return vk.vkCreateGraphicsPipelines(self.device.handle, None, 1, [info], None)[0]

    def draw(self, material):
        """Return linear RGBA, top row first."""
        variant = self.cooked.manifest["variants"][material["variant"]]
        data = material["block"] and self.cooked.read(material["block"])
        material_set = self.make_set(variant["material_block"], data, material["textures"])
        set_layouts, sets = zip(self.frame_set, material_set, self.object_set, strict=True)
        layout = self.device.create("PipelineLayout", pSetLayouts=list(set_layouts))
        if material["variant"] not in self.pipelines:
            self.pipelines[material["variant"]] = self.make_pipeline(variant["code"]["spirv"], layout)
        attachment = vk.VkRenderingAttachmentInfo(
            imageView=self.multisampled,
            imageLayout=GENERAL,
            loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
            resolveMode=vk.VK_RESOLVE_MODE_AVERAGE_BIT,
            resolveImageView=self.resolved,
            resolveImageLayout=GENERAL,
        )
        graphics = vk.VK_PIPELINE_BIND_POINT_GRAPHICS
        with self.device.commands() as commands:
            rendering = vk.VkRenderingInfo(renderArea=self.area, layerCount=1, pColorAttachments=[attachment])
            vk.vkCmdBeginRendering(commands, rendering)
            vk.vkCmdBindPipeline(commands, graphics, self.pipelines[material["variant"]])
            vk.vkCmdBindDescriptorSets(commands, graphics, layout, 0, len(sets), list(sets), 0, None)
            vk.vkCmdBindVertexBuffers(commands, 0, 1, [self.mesh], [0])
            vk.vkCmdDraw(commands, len(self.vertices), 1, 0, 0)
            vk.vkCmdEndRendering(commands)
        with self.device.commands() as commands:
            region = level_region(0, self.size, self.size)
            vk.vkCmdCopyImageToBuffer(commands, self.target, GENERAL, self.readback, 1, [region])
        return np.frombuffer(self.pixels, "<f2").reshape(self.size, self.size, 4).astype(np.float32)


if __name__ == "__main__":
    scene.main(Renderer, "spirv")

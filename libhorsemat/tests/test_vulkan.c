/* Tests the Vulkan backend's internals under the validation layers: leaks, barriers and driver failures.
 */
#include "explicit_check.h"

#include "gpu/vulkan/vulkan_device.h"

static int log_messages;

static void count_log_message(void *user, hm_severity severity, const char *message) {
    (void)user, (void)severity, (void)message;
    log_messages++;
}

static VKAPI_ATTR VkResult VKAPI_CALL refuse_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                                    const VkAllocationCallbacks *callbacks,
                                                    VkDeviceMemory *memory) {
    (void)device, (void)info, (void)callbacks, (void)memory;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VKAPI_ATTR VkResult VKAPI_CALL lose_device(VkQueue queue, uint32_t count, const VkSubmitInfo *work,
                                                  VkFence fence) {
    (void)queue, (void)count, (void)work, (void)fence;
    return VK_ERROR_DEVICE_LOST;
}

static void test_rounds_leak_nothing(hm_context *context, hm_device *device) {
    hm_render_stats stats = {.struct_size = sizeof stats};
    long held = 0;
    for (int round = 0; round < 1000; round++) {
        OK(draw(context, device, 2, &stats));
        OK(hm_device_trim(device));
        if (round == 0)
            held = allocations_in_use(context);
        CHECK(allocations_in_use(context) == held);
        CHECK(stats.device_objects < 30 && vulkan_of(device->gpu)->pools.count == 1);
    }
    CHECK(log_messages == 0);
}

static void test_a_missing_barrier_is_noticed(gpu *gpu) {
    vulkan_device *device = vulkan_of(gpu);
    OK(gpu->api->begin(gpu));
    for (int i = 0; i < 2; i++)
        device->instance.vk.CmdFillBuffer(device->commands, device->dummy.block->handle, 0, 4, 0);
    FAILS(gpu->api->end(gpu), DEVICE);
    CHECK(strstr(hm_error_message(), "WRITE_AFTER_WRITE") && log_messages > 0);
    log_messages = 0;
}

static void test_failures_are_errors(hm_context *context, hm_device *device) {
    GladVulkanContext *vk = &vulkan_of(device->gpu)->instance.vk, real = *vk;
    vk->AllocateMemory = refuse_memory;
    FAILS(draw(context, device, LARGEST_SIDE, NULL), DEVICE);
    CHECK(strstr(hm_error_message(), "out of memory"));
    *vk = real;
    OK(draw(context, device, 16, NULL));
    vk->QueueSubmit = lose_device;
    for (int i = 0; i < 2; i++, *vk = real) {
        FAILS(draw(context, device, 16, NULL), DEVICE);
        CHECK(strstr(hm_error_message(), "lost"));
    }
}

int main(void) {
    hm_context *context;
    hm_device *device;
    set_variable("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    set_variable("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
    OK(hm_context_create(DESC(context_desc, .log = count_log_message, .reallocate = count_allocation),
                         &context));
    OK(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_VULKAN), &device));
    test_rounds_leak_nothing(context, device);
    draw_grid_of_textures(context, device, 20);
    test_a_missing_barrier_is_noticed(device->gpu);
    test_failures_are_errors(context, device);
    OK(hm_device_destroy(device));
    CHECK(log_messages == 0); /* the layers list whatever was not destroyed */
    OK(hm_context_destroy(context));
    CHECK(allocations == 0);
    return 0;
}

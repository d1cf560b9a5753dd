#include "gpu/explicit.h"

#include <stdio.h>

enum { RING_SIZE = 8 << 20 };

bool explicit_record_status(gpu *gpu, hm_status status) {
    explicit_gpu *device = explicit_of(gpu);
    if (status != HM_OK && !device->error[0])
        (void)snprintf(device->error, sizeof device->error, "%s", status_message());
    return status == HM_OK && !device->is_lost;
}

static hm_status resize_ring(explicit_gpu *device, size_t size) {
    device->ring.size = 0;
    TRY(device->api->resize_ring(&device->base, size, &device->ring.bytes));
    device->ring.size = size;
    return HM_OK;
}

static void free_destroyed(explicit_gpu *device) {
    if (device->destroyed)
        device->api->reset_descriptors(&device->base);
    for (gpu_resource *each; (each = device->destroyed);) {
        device->destroyed = each->next;
        each->free(&device->base, each);
        host_free(device->base.host, each);
    }
}

void explicit_close(gpu *gpu) {
    free_destroyed(explicit_of(gpu));
    (void)resize_ring(explicit_of(gpu), 0);
}

/* A failure here marks the device as lost, since the contents of its resources are then unknown. */
void explicit_flush(gpu *gpu) {
    explicit_gpu *device = explicit_of(gpu);
    device->is_lost = device->is_lost || !explicit_record_status(gpu, device->api->run_commands(gpu));
    if (device->is_lost)
        device->api->wait_idle(gpu);
    device->ring.used = 0;
    free_destroyed(device);
}

void *explicit_stage(gpu *gpu, size_t size, size_t alignment, uint64_t *offset) {
    explicit_gpu *device = explicit_of(gpu);
    device->ring.used = gpu_round_up(device->ring.used, alignment);
    if (device->ring.used + size > device->ring.size)
        explicit_flush(gpu);
    /* If the ring cannot grow, the device is marked as lost. Otherwise a resource whose upload was skipped
       would be drawn as if it were valid. */
    if (size > device->ring.size)
        device->is_lost = !explicit_record_status(gpu, resize_ring(device, MAX(size, RING_SIZE)));
    if (device->is_lost)
        return NULL;
    *offset = device->ring.used;
    device->ring.used += size;
    return device->ring.bytes + *offset;
}

/* This succeeds even on a lost device, so that resources can still be destroyed. */
hm_status explicit_begin(gpu *gpu) {
    explicit_of(gpu)->error[0] = '\0';
    return HM_OK;
}

hm_status explicit_end(gpu *gpu) {
    explicit_gpu *device = explicit_of(gpu);
    explicit_flush(gpu);
    if (device->ring.size > RING_SIZE)
        (void)resize_ring(device, 0);
    if (device->error[0])
        return FAIL(HM_ERROR_DEVICE, "%s", device->error);
    return device->is_lost ? FAIL(HM_ERROR_DEVICE, "the device was lost; open a new device") : HM_OK;
}

bool explicit_track_pass(gpu *gpu, const gpu_pass_desc *desc) {
    explicit_gpu *device = explicit_of(gpu);
    device->pass = *desc;
    device->pipeline = NULL;
    device->program = NULL;
    return !device->is_lost;
}

bool explicit_track_pipeline(gpu *gpu, const gpu_pipeline *pipeline, const gpu_program *program) {
    explicit_gpu *device = explicit_of(gpu);
    if (device->is_lost || device->pipeline == pipeline)
        return false;
    if (device->program != program) {
        gpu->counts.program_binds++;
        device->dirty_sets = ~0U;
    }
    device->pipeline = pipeline;
    device->program = program;
    return true;
}

void explicit_track_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings) {
    explicit_of(gpu)->bindings[set] = *bindings;
    explicit_of(gpu)->dirty_sets |= 1U << set;
}

void *explicit_resource_create(gpu *gpu, size_t size, void (*free)(struct gpu *, void *)) {
    gpu_resource *resource = host_alloc(gpu->host, size);
    if (resource) {
        resource->free = free;
        gpu->resource_count++;
    }
    return resource;
}

void *explicit_resource_or_destroy(gpu *gpu, void *resource, hm_status status) {
    if (status == HM_OK)
        return resource;
    explicit_destroy(gpu, resource);
    return NULL;
}

void explicit_destroy(gpu *gpu, void *resource) {
    if (!resource)
        return;
    ((gpu_resource *)resource)->next = explicit_of(gpu)->destroyed;
    explicit_of(gpu)->destroyed = resource;
    gpu->resource_count--;
}

hm_status explicit_program_create(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    TRY(gpu->api->program_prepare(gpu, desc, out));
    hm_status status = gpu->api->program_compile(gpu, desc, *out);
    *out = explicit_resource_or_destroy(gpu, *out, status);
    return status;
}

hm_status explicit_texture_wrap(gpu *gpu, gpu_texture_kind kind, uint64_t native, gpu_texture **out) {
    (void)gpu, (void)kind, (void)native, (void)out;
    return FAIL(HM_ERROR_INVALID_ARGUMENT,
                "a native texture needs a device that draws in the host's context");
}

/* Implements what the backends for explicit APIs, Vulkan and Direct3D 12, have in common.

   Commands are recorded into one list. It is submitted and waited for at `end`, when a texture is read, and
   when the upload ring is full. After each wait, the ring is reused from its start and destroyed resources
   are freed. */
#pragma once

#include "gpu/gpu.h"

typedef struct explicit_api {
    /* Submits the recorded commands, waits for them, and starts recording again. */
    hm_status (*run_commands)(gpu *gpu);
    /* Waits until the device is idle. It is called after run_commands has failed. */
    void (*wait_idle)(gpu *gpu);
    /* Replaces the upload ring's buffer with a mapped one of this size, or with none for 0. */
    hm_status (*resize_ring)(gpu *gpu, size_t size, char **bytes);
    /* Clears the descriptor cache. It is called before resources are freed. */
    void (*reset_descriptors)(gpu *gpu);
    /* These create and free the memory blocks of gpu/memory_pool.h. */
    hm_status (*block_create)(gpu *gpu, uint32_t kind, uint64_t size, void **block);
    void (*block_free)(gpu *gpu, void *block);
} explicit_api;

/* Every resource starts with this struct. Once destroyed, it waits in a list until the commands that use it
   have run. */
typedef struct gpu_resource {
    void (*free)(gpu *gpu, void *resource);
    struct gpu_resource *next;
} gpu_resource;

/* Each backend's device struct starts with this one. */
typedef struct explicit_gpu {
    gpu base;
    const explicit_api *api;
    /* If set, it stays set, and no more commands are recorded. */
    bool is_lost;
    char error[512]; /* the first error since `begin`; empty if there was none */
    gpu_resource *destroyed;
    struct {
        char *bytes;
        size_t size, used;
    } ring;
    /* These describe the current pass. Bindings are applied at a draw, since their layout depends on the
       program. */
    gpu_pass_desc pass;
    const gpu_pipeline *pipeline;
    const gpu_program *program;
    gpu_bind_set bindings[SET_COUNT];
    uint32_t dirty_sets; /* a bit for each set that the next draw must bind */
} explicit_gpu;

static inline explicit_gpu *explicit_of(gpu *gpu) {
    return (explicit_gpu *)gpu;
}

/* These implement the members of gpu_api with the same names. */
hm_status explicit_begin(gpu *gpu);
hm_status explicit_end(gpu *gpu);
void explicit_destroy(gpu *gpu, void *resource);
hm_status explicit_program_create(gpu *gpu, const gpu_program_desc *desc, gpu_program **out);
hm_status explicit_texture_wrap(gpu *gpu, gpu_texture_kind kind, uint64_t native, gpu_texture **out);

/* These track the state of the current pass. The first two return whether the backend must record commands:
   it must not if the device is lost, or if the pipeline is current already. */
bool explicit_track_pass(gpu *gpu, const gpu_pass_desc *desc);
bool explicit_track_pipeline(gpu *gpu, const gpu_pipeline *pipeline, const gpu_program *program);
void explicit_track_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings);

/* Records a failure for `end` to return, for use in functions that return no status. Returns whether the
   caller may continue. */
bool explicit_record_status(gpu *gpu, hm_status status);

/* Submits the recorded commands, and waits for them. */
void explicit_flush(gpu *gpu);

/* Reserves bytes in the upload ring and sets *offset to their position, flushing first if the ring is full.
   On failure, it records the error and returns NULL. */
void *explicit_stage(gpu *gpu, size_t size, size_t alignment, uint64_t *offset);

/* Allocates a zeroed resource of `size` bytes. Returns NULL when memory runs out. */
void *explicit_resource_create(gpu *gpu, size_t size, void (*free)(struct gpu *, void *));

/* Returns the resource if `status` is HM_OK. Otherwise it destroys the resource and returns NULL. */
void *explicit_resource_or_destroy(gpu *gpu, void *resource, hm_status status);

/* Frees the upload ring and the destroyed resources of a device that is closing. It submits no commands. */
void explicit_close(gpu *gpu);

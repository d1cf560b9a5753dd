/* Caches a device's programs, pipelines and samplers. Each is created on first use, and then shared. */
#pragma once

#include "core/os.h"
#include "gpu/gpu.h"
#include "render/frame.h"

typedef struct pipelines {
    gpu *gpu;
    map programs, pipelines, samplers;
    ARRAY(struct known_variant {
        uint64_t shader_hash;
        variant variant; /* its shader may have been freed */
    })
    variants; /* the variant of each cached program */
} pipelines;

void pipelines_init(pipelines *cache, gpu *gpu);
void pipelines_free(pipelines *cache);

/* Empties the cache if it has too many programs, as happens after many shader edits. Call it between
   frames. */
void pipelines_trim(pipelines *cache);

/* These find and add a program that the caller describes. `key` must be equal for equal programs. */
gpu_program *pipelines_find_program(const pipelines *cache, uint64_t key);
hm_status pipelines_add_program(pipelines *cache, uint64_t key, const gpu_program_desc *desc,
                                gpu_program **out);

hm_status pipelines_variant(pipelines *cache, const variant *variant, frame *frame, gpu_program **out);

/* For the fresh version of a shader, compiles each variant that the old version has in the cache. Call it
   outside the device's `begin` and `end`, from one thread at a time. It releases the lock while it compiles,
   so that other threads can keep drawing. */
hm_status pipelines_recompile(pipelines *cache, const shader *old, const shader *fresh, os_monitor *lock,
                              report *report);

hm_status pipelines_get(pipelines *cache, const gpu_pipeline_desc *desc, gpu_pipeline **out);
hm_status pipelines_sampler(pipelines *cache, const gpu_sampler_desc *desc, gpu_sampler **out);

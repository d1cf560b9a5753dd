#include "render/pipelines.h"

#include "shader/batch.h"
#include "shader/uniforms.h"

enum { MAX_PROGRAMS = 512 };

void pipelines_init(pipelines *cache, gpu *gpu) {
    const map empty = {.host = gpu->host};
    *cache = (pipelines){gpu, empty, empty, empty, {0}};
}

static bool drop_resource(void *resource, void *user) {
    gpu *gpu = user;
    gpu->api->destroy(gpu, resource);
    return true;
}

static void clear(pipelines *cache, map *resources) {
    map_drop(resources, drop_resource, cache->gpu);
    map_free(resources);
}

void pipelines_free(pipelines *cache) {
    clear(cache, &cache->pipelines);
    clear(cache, &cache->programs);
    clear(cache, &cache->samplers);
    host_free(cache->gpu->host, cache->variants.items);
    pipelines_init(cache, cache->gpu);
}

void pipelines_trim(pipelines *cache) {
    if (cache->programs.count > MAX_PROGRAMS)
        pipelines_free(cache);
}

static hm_status store(pipelines *cache, map *resources, uint64_t key, void *resource) {
    if (map_put(resources, key, resource))
        return HM_OK;
    cache->gpu->api->destroy(cache->gpu, resource);
    return FAIL_MEMORY();
}

gpu_program *pipelines_find_program(const pipelines *cache, uint64_t key) {
    return map_get(&cache->programs, key);
}

hm_status pipelines_add_program(pipelines *cache, uint64_t key, const gpu_program_desc *desc,
                                gpu_program **out) {
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        TRY(buffer_status(&desc->source->stages[stage].text));
    TRY(cache->gpu->api->program_create(cache->gpu, desc, out));
    return store(cache, &cache->programs, key, *out);
}

static hm_status lay_out_sets(const gpu *gpu, const variant *variant, arena *arena,
                              gpu_set_layout sets[SET_COUNT]) {
    for (bind_set set = 0; set < SET_COUNT; set++)
        sets[set].block = interface_block_name(set);
    for (frame_texture texture = 0; texture < FRAME_TEXTURE_COUNT; texture++)
        sets[SET_FRAME].textures[texture] = interface_frame_texture_name(texture);
    if (variant->features & FEATURE_GBUFFER)
        sets[SET_FRAME].textures[FRAME_GBUFFER] = "hm_gbuffer";
    const shader *shader = variant->shader;
    uint32_t count = 0, maximum = gpu_material_textures(gpu);
    for (size_t i = 0; i < shader->properties.count; i++) {
        if (!variant_has_sampler(variant, &shader->properties.items[i]))
            continue;
        if (count == maximum)
            return FAIL(HM_ERROR_LIMIT, "a material may have at most %u textures on this device", maximum);
        sets[SET_MATERIAL].textures[count++] = uniforms_sampler_name(&shader->properties.items[i], arena);
    }
    /* The queue enables coverage textures only if there are texture units left for them. */
    for (size_t i = 0; i < COVERAGE_SOURCE_COUNT; i++)
        if (variant->features & COVERAGE_SOURCES[i].feature)
            sets[SET_MATERIAL].textures[count++] = COVERAGE_SOURCES[i].sampler;
    return arena->failed ? FAIL_MEMORY() : HM_OK;
}

static hm_status check_stages(const gpu *gpu, const shader *shader, report *report) {
    for (hm_stage stage = HM_STAGE_TESS_CONTROL; stage < HM_STAGE_FRAGMENT; stage++) {
        bool is_geometry = stage == HM_STAGE_GEOMETRY;
        if (!shader_has_stage(shader, stage) ||
            (is_geometry ? gpu->limits.has_geometry : gpu->limits.has_tessellation))
            continue;
        report_add(report, DIAGNOSTIC_UNSUPPORTED_STAGE, shader->code_places[code_of_stage(stage)],
                   "this device, %s, has no %s", gpu->adapter.name,
                   is_geometry ? "geometry stage" : "tessellation stages");
        return report_status(report);
    }
    return HM_OK;
}

static hm_status store_variant(pipelines *cache, const variant *variant, gpu_program *program) {
    if (!ARRAY_RESERVE(cache->gpu->host, cache->variants, cache->variants.count + 1)) {
        cache->gpu->api->destroy(cache->gpu, program);
        return FAIL_MEMORY();
    }
    TRY(store(cache, &cache->programs, variant_key(variant), program));
    cache->variants.items[cache->variants.count++] = (struct known_variant){variant->shader->hash, *variant};
    return HM_OK;
}

hm_status pipelines_variant(pipelines *cache, const variant *variant, frame *frame, gpu_program **out) {
    gpu *gpu = cache->gpu;
    if ((*out = pipelines_find_program(cache, variant_key(variant))))
        return HM_OK;
    TRY(check_stages(gpu, variant->shader, frame->report));
    arena arena = {.host = gpu->host};
    program_source source;
    gpu_program_desc desc = {.source = &source,
                             .file = variant->shader->path,
                             .report = frame->report,
                             .cache_folder = frame->cache_folder};
    hm_status status = generate_program(variant, gpu->dialect, frame->report, &source);
    if (status == HM_OK)
        status = lay_out_sets(gpu, variant, &arena, desc.sets);
    if (status == HM_OK)
        status = gpu->api->program_create(gpu, &desc, out);
    if (status == HM_OK)
        status = store_variant(cache, variant, *out);
    if (status == HM_OK)
        frame->stats.programs_compiled++;
    generate_free(&source);
    arena_free(&arena);
    return status;
}

/* Prepares a program for compile_unlocked. If the device cannot compile in the background, this compiles the
   variant now and leaves *out NULL. */
static hm_status prepare(pipelines *cache, const variant *variant, const gpu_program_desc *desc,
                         gpu_program **out) {
    gpu *gpu = cache->gpu;
    gpu_program *compiled;
    TRY(gpu->api->begin(gpu));
    hm_status status = gpu->api->program_prepare(gpu, desc, out);
    if (status == HM_ERROR_UNSUPPORTED)
        status = pipelines_variant(cache, variant, &(frame){.report = desc->report}, &compiled);
    (void)gpu->api->end(gpu); /* the next frame will report any device error */
    return status;
}

/* Generates and compiles a prepared program with the lock released, and then caches or destroys it. */
static hm_status compile_unlocked(pipelines *cache, const variant *variant, gpu_program_desc desc,
                                  os_monitor *lock, gpu_program *program) {
    gpu *gpu = cache->gpu;
    program_source source;
    desc.source = &source;
    os_monitor_leave(lock);
    hm_status status = generate_program(variant, gpu->dialect, desc.report, &source);
    if (status == HM_OK)
        status = gpu->api->program_compile(gpu, &desc, program);
    generate_free(&source);
    os_monitor_enter(lock);

    bool has_begun = gpu->api->begin(gpu) == HM_OK;
    /* A frame may have compiled the same variant meanwhile. */
    if (status == HM_OK && !pipelines_find_program(cache, variant_key(variant)))
        status = store_variant(cache, variant, program);
    else
        gpu->api->destroy(gpu, program);
    if (has_begun)
        (void)gpu->api->end(gpu);
    return status;
}

static hm_status recompile(pipelines *cache, const variant *variant, os_monitor *lock, report *report) {
    if (pipelines_find_program(cache, variant_key(variant)))
        return HM_OK;
    TRY(check_stages(cache->gpu, variant->shader, report));
    arena arena = {.host = cache->gpu->host};
    gpu_program_desc desc = {.file = variant->shader->path, .report = report};
    gpu_program *program = NULL;
    hm_status status = lay_out_sets(cache->gpu, variant, &arena, desc.sets);
    if (status == HM_OK)
        status = prepare(cache, variant, &desc, &program);
    if (program)
        status = compile_unlocked(cache, variant, desc, lock, program);
    arena_free(&arena);
    return status;
}

/* Maps a cached variant to the fresh version of its shader. Returns false if no frame will need the
   result. */
static bool remap_variant(variant known, const shader *old, const shader *fresh, variant *out) {
    known.shader = old; /* the cached pointer may be stale, and `old` has the same hash */
    *out = variant_remap(&known, fresh);
    if (!shader_is_plain_surface(fresh))
        out->features &= ~(unsigned)FEATURE_GBUFFER;
    if (!batch_takes_arrays(out))
        out->features &= ~(unsigned)FEATURE_ARRAYS;
    return !(out->features & FEATURE_BAKE) && (!(out->features & FEATURE_BATCHED) || batch_is_possible(out));
}

hm_status pipelines_recompile(pipelines *cache, const shader *old, const shader *fresh, os_monitor *lock,
                              report *report) {
    /* The variants are listed first, since frames change the cache while the lock is released. */
    ARRAY(variant) wanted = {0};
    if (!ARRAY_RESERVE(cache->gpu->host, wanted, cache->variants.count))
        return FAIL_MEMORY();
    for (size_t i = 0; i < cache->variants.count; i++) {
        const struct known_variant *known = &cache->variants.items[i];
        if (known->shader_hash == old->hash &&
            remap_variant(known->variant, old, fresh, &wanted.items[wanted.count]))
            wanted.count++;
    }
    hm_status status = HM_OK;
    for (size_t i = 0; i < wanted.count && status == HM_OK; i++)
        status = recompile(cache, &wanted.items[i], lock, report);
    host_free(cache->gpu->host, wanted.items);
    return status;
}

hm_status pipelines_get(pipelines *cache, const gpu_pipeline_desc *desc, gpu_pipeline **out) {
    uint64_t key = hash_bytes(0, desc, sizeof *desc);
    if ((*out = map_get(&cache->pipelines, key)))
        return HM_OK;
    TRY(cache->gpu->api->pipeline_create(cache->gpu, desc, out));
    return store(cache, &cache->pipelines, key, *out);
}

hm_status pipelines_sampler(pipelines *cache, const gpu_sampler_desc *desc, gpu_sampler **out) {
    uint64_t key = hash_bytes(0, desc, sizeof *desc);
    if ((*out = map_get(&cache->samplers, key)))
        return HM_OK;
    TRY(cache->gpu->api->sampler_create(cache->gpu, desc, out));
    return store(cache, &cache->samplers, key, *out);
}

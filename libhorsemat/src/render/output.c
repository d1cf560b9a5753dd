#include "render/output.h"

#include "render/frame_uniforms.h"

/* Matches the std140 layout of the block in shaders/Library/Output.glsl. */
typedef struct output_block {
    float background[2][4];
    float exposure_scale, checker_side, bloom, first_row;
    float image_size[2], padding[2];
} output_block;

/* Selects the pass's program. It has no padding, so that it can be hashed. */
typedef struct output_variant {
    uint32_t samples, scale;
    hm_tone_map tone_map;
    uint32_t is_float, is_data, has_bloom;
} output_variant;

void output_free(output *output) {
    target_free(output->gpu, &output->result);
    output->gpu->api->destroy(output->gpu, output->block);
}

static void generate(const output_variant *variant, dialect dialect, hm_stage stage, source *out) {
    generate_prologue(dialect, stage, 330, out);
    source_add(out, GENERATED, "#define HM_SAMPLES %u", variant->samples);
    source_add(out, GENERATED, "#define HM_IS_FLOAT %u", variant->is_float);
    source_add(out, GENERATED, "#define HM_IS_DATA %u", variant->is_data);
    source_add(out, GENERATED, "#define HM_SCALE %u", variant->scale);
    source_add(out, GENERATED, "#define HM_HAS_BLOOM %u", variant->has_bloom);
    generate_tone_map(variant->tone_map, out);
    include_builtin("Output", out);
}

static hm_status find_program(const output *output, pipelines *pipelines, const frame *frame,
                              const output_variant *variant, gpu_program **out) {
    uint64_t key = hash_bytes(0, variant, sizeof *variant);
    if ((*out = pipelines_find_program(pipelines, key)))
        return HM_OK;
    program_source source;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        source_init(&source.stages[stage], output->gpu->host);
    generate(variant, output->gpu->dialect, HM_STAGE_VERTEX, &source.stages[HM_STAGE_VERTEX]);
    generate(variant, output->gpu->dialect, HM_STAGE_FRAGMENT, &source.stages[HM_STAGE_FRAGMENT]);
    gpu_program_desc desc = {.source = &source,
                             .sets[SET_FRAME] = {"hm_Output", {"hm_scene", "hm_bloom_source"}},
                             .file = "the output pass",
                             .report = frame->report,
                             .cache_folder = frame->cache_folder};
    hm_status status = pipelines_add_program(pipelines, key, &desc, out);
    generate_free(&source);
    return status;
}

static hm_status find_pipeline(output *output, pipelines *pipelines, const frame *frame, const target *scene,
                               bool has_bloom, gpu_pipeline **out) {
    bool is_float = frame->target.type == HM_SAMPLE_F32, is_lit = frame_is_lit(frame);
    output_variant variant = {.samples = scene->desc.samples,
                              .scale = frame_scale(frame),
                              .tone_map = is_lit && !is_float ? frame->tone_map : HM_TONE_MAP_NONE,
                              .is_float = is_float,
                              .is_data = frame_is_data(frame),
                              .has_bloom = has_bloom};
    gpu_pipeline_desc desc = {.cull = GPU_CULL_NONE,
                              .depth_compare = GPU_COMPARE_ALWAYS,
                              .color_format = is_float ? GPU_RGBA32F : GPU_RGBA8,
                              .samples = 1};
    TRY(target_ensure(output->gpu, &output->result,
                      (gpu_texture_desc){.format = desc.color_format,
                                         .width = scene->desc.width / variant.scale,
                                         .height = scene->desc.height / variant.scale}));
    TRY(find_program(output, pipelines, frame, &variant, &desc.program));
    return pipelines_get(pipelines, &desc, out);
}

hm_status output_write_band(output *output, pipelines *pipelines, frame *frame, const target *scene,
                            gpu_texture *bloom_source, uint32_t first_row) {
    gpu *gpu = output->gpu;
    gpu_pipeline *pipeline;
    TRY(find_pipeline(output, pipelines, frame, scene, bloom_source != NULL, &pipeline));

    output_block block = {.exposure_scale = frame_exposure_scale(frame),
                          .checker_side = frame_checker_side(frame),
                          .bloom = bloom_source ? frame->bloom : 0,
                          .first_row = (float)first_row,
                          .image_size = {(float)frame->target.width, (float)frame->target.height}};
    frame_uniforms_pack_background(frame, frame->background, block.background);
    if (!output->block)
        TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, sizeof block, NULL, &output->block));
    gpu->api->buffer_write(gpu, output->block, 0, sizeof block, &block);
    gpu_bind_set bindings = {
        output->block, 0, sizeof block, 2, {{.texture = scene->texture}, {.texture = bloom_source}}};
    TRY(pipelines_sampler(pipelines, &(gpu_sampler_desc){.filter = GPU_FILTER_NEAREST},
                          &bindings.textures[0].sampler));
    TRY(pipelines_sampler(pipelines, &(gpu_sampler_desc){{GPU_WRAP_CLAMP, GPU_WRAP_CLAMP}, .has_mips = true},
                          &bindings.textures[1].sampler));

    gpu->api->pass_begin(gpu, &(gpu_pass_desc){.color = output->result.texture});
    gpu->api->set_pipeline(gpu, pipeline);
    gpu->api->set_bindings(gpu, SET_FRAME, &bindings);
    gpu->api->draw(gpu, &(gpu_draw){.count = 3});
    gpu->api->pass_end(gpu);
    gpu->api->texture_read(gpu, output->result.texture,
                           (char *)frame->target.pixels + first_row * image_row_size(&frame->target));
    return HM_OK;
}

#include "render/output.h"

enum { SAMPLES = 4 };

/* The std140 twin of the block in shaders/Library/Output.glsl. */
typedef struct output_block {
    float background[2][4]; /* the checker's two colours */
    float exposure_scale, checker_side, padding[2];
} output_block;

/* What picks the pass's program. Without padding, so that it can be hashed. */
typedef struct output_variant {
    uint32_t samples;
    hm_tone_map tone_map;
    uint32_t is_float, is_data;
} output_variant;

static bool is_float(const frame *frame) {
    return frame->target.type == HM_SAMPLE_F32;
}

static gpu_format picture_format(const frame *frame) {
    return is_float(frame) ? GPU_RGBA32F : GPU_RGBA8;
}

static void free_targets(output *output) {
    gpu *gpu = output->gpu;
    gpu->api->destroy(gpu, output->color);
    gpu->api->destroy(gpu, output->depth);
    gpu->api->destroy(gpu, output->picture);
    output->color = output->depth = output->picture = NULL;
}

void output_free(output *output) {
    free_targets(output);
    output->gpu->api->destroy(output->gpu, output->block);
}

hm_status output_prepare(output *output, const frame *frame) {
    gpu *gpu = output->gpu;
    gpu_texture_desc desc = {.format = is_float(frame) ? GPU_RGBA32F : GPU_RGBA16F,
                             .width = frame->target.width,
                             .height = frame->target.height,
                             .samples = MIN(gpu->limits.samples, SAMPLES)};
    const gpu_texture_desc *kept = &output->color_desc;
    if (output->picture && kept->format == desc.format && kept->width == desc.width &&
        kept->height == desc.height)
        return HM_OK;
    if (MAX(desc.width, desc.height) > gpu->limits.texture_side)
        return FAIL(HM_ERROR_LIMIT, "this device draws at most %u pixels a side", gpu->limits.texture_side);
    free_targets(output);
    output->color_desc = desc;
    TRY(gpu->api->texture_create(gpu, &desc, &output->color));
    desc.format = GPU_DEPTH;
    TRY(gpu->api->texture_create(gpu, &desc, &output->depth));
    desc.format = picture_format(frame);
    desc.samples = 1;
    return gpu->api->texture_create(gpu, &desc, &output->picture);
}

static void generate(const output_variant *variant, hm_stage stage, source *out) {
    static const char *const TONE_MAPS[] = {"neutral", "reinhard", "aces", "agx", "none"};
    generate_prologue(stage, 330, out);
    source_add(out, GENERATED, "#define HM_SAMPLES %u", variant->samples);
    source_add(out, GENERATED, "#define HM_TONE_MAP hm_tone_map_%s", TONE_MAPS[variant->tone_map]);
    source_add(out, GENERATED, "#define HM_IS_FLOAT %u", variant->is_float);
    source_add(out, GENERATED, "#define HM_IS_DATA %u", variant->is_data);
    include_builtin("ToneMaps", out);
    include_builtin("Output", out);
}

static hm_status find_program(const output *output, pipelines *pipelines, const frame *frame,
                              gpu_program **out) {
    bool is_shaded = frame->view == HM_VIEW_SHADED;
    output_variant variant = {
        .samples = output->color_desc.samples,
        .tone_map = is_shaded && !is_float(frame) ? frame->tone_map : HM_TONE_MAP_NONE,
        .is_float = is_float(frame),
        .is_data = !is_shaded && frame->view != HM_VIEW_ALBEDO && frame->view != HM_VIEW_EMISSIVE,
    };
    uint64_t key = hash_bytes(0, &variant, sizeof variant);
    if ((*out = pipelines_find_program(pipelines, key)))
        return HM_OK;
    program_source source;
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        source_init(&source.stages[stage], output->gpu->host);
    generate(&variant, HM_STAGE_VERTEX, &source.stages[HM_STAGE_VERTEX]);
    generate(&variant, HM_STAGE_FRAGMENT, &source.stages[HM_STAGE_FRAGMENT]);
    gpu_program_desc desc = {.source = &source,
                             .sets[SET_FRAME] = {"hm_Output", {"hm_scene"}},
                             .file = "the output pass",
                             .report = frame->report};
    hm_status status = pipelines_add_program(pipelines, key, &desc, out);
    generate_free(&source);
    return status;
}

static output_block pack_block(const frame *frame) {
    static const float CHECKER[2] = {0.6038f, 0.3185f}; /* sRGB 204 and 153 */
    output_block block = {.exposure_scale = frame->view == HM_VIEW_SHADED ? exp2f(frame->exposure) : 1,
                          .checker_side = (float)MAX(MIN(frame->target.width, frame->target.height) / 16, 1)};
    for (size_t i = 0; i < 2 && frame->background != HM_BACKGROUND_TRANSPARENT; i++) {
        for (size_t c = 0; c < 3; c++)
            block.background[i][c] =
                frame->background == HM_BACKGROUND_CHECKER ? CHECKER[i] : frame->background_color[c];
        block.background[i][3] = 1;
    }
    return block;
}

hm_status output_finish(output *output, pipelines *pipelines, frame *frame) {
    gpu *gpu = output->gpu;
    gpu_pipeline_desc desc = {.cull_mode = CULL_NONE,
                              .depth_func = DEPTH_ALWAYS,
                              .color_format = picture_format(frame),
                              .samples = 1};
    gpu_pipeline *pipeline;
    TRY(find_program(output, pipelines, frame, &desc.program));
    TRY(pipelines_get(pipelines, &desc, &pipeline));

    output_block block = pack_block(frame);
    if (!output->block)
        TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, sizeof block, NULL, &output->block));
    gpu->api->buffer_write(gpu, output->block, 0, sizeof block, &block);
    gpu_bind_set bindings = {output->block, 0, sizeof block, 1, {{.texture = output->color}}};
    TRY(pipelines_sampler(pipelines, &(gpu_sampler_desc){.filter = FILTER_NEAREST},
                          &bindings.textures[0].sampler));

    gpu->api->pass_begin(gpu, &(gpu_pass_desc){.color = output->picture});
    gpu->api->set_pipeline(gpu, pipeline);
    gpu->api->set_bindings(gpu, SET_FRAME, &bindings);
    gpu->api->draw(gpu, &(gpu_draw){.count = 3});
    gpu->api->pass_end(gpu);
    gpu->api->texture_read(gpu, output->picture, frame->target.pixels);
    return HM_OK;
}

#include "render/gbuffer_pass.h"

/* In the texture, a G-buffer's quads are laid out in rows, as 2 x 2 texels each. Each group of four planes
   has its own stack of such rows, above the previous group's. */
enum { WIDTH = 512, BLOCKS_IN_ROW = WIDTH / (2 * BLOCK_QUADS) };

typedef struct band_context {
    gbuffer_pass *owner;
    frame *frame;
    queue *queue;
    pass shading;
} band_context;

bool gbuffer_pass_suits(const gbuffer_pass *pass, const frame *frame, const queue *queue) {
    const gpu *gpu = pass->passes->gpu;
    const queued_material *material = queue->materials.items;
    return gpu->adapter.is_software && cpu_kernels_best() && gpu->limits.texture_side >= 16384 &&
           frame->scene->items.count == 1 && queue->draws.count == 1 &&
           !deferred_unsupported_in_frame(frame) &&
           !deferred_unsupported_in_material(&material->variant, &material->states, frame);
}

void gbuffer_pass_free(gbuffer_pass *pass) {
    gpu *gpu = pass->passes->gpu;
    gbuffer_cache_clear(&pass->cache, gpu->host);
    target_free(gpu, &pass->colors);
    host_free(gpu->host, pass->texels.items);
}

static size_t texel_of(size_t block, size_t lane) {
    const size_t corner = lane / BLOCK_QUADS, quad = block % BLOCKS_IN_ROW * BLOCK_QUADS + lane % BLOCK_QUADS;
    return (block / BLOCKS_IN_ROW * 2 + corner / 2) * WIDTH + quad * 2 + corner % 2;
}

/* Creates a G-buffer's texture. The last block is repeated to fill its row, so that the shader never reads
   undefined values. */
static hm_status upload(gbuffer_pass *pass, const gbuffer *gbuffer, uint32_t rows, gpu_texture **out) {
    gpu *gpu = pass->passes->gpu;
    const uint32_t stacks = (uint32_t)gbuffer->varyings / 4;
    const size_t stack = (size_t)rows * WIDTH;
    if (!ARRAY_RESERVE(gpu->host, pass->texels, stacks * stack))
        return FAIL_MEMORY();
    for (size_t block = 0; block < stack / BLOCK_LANES; block++) {
        block_plane *planes = gbuffer_planes(gbuffer, MIN(block, gbuffer->block_count - 1));
        for (size_t first = 0; first < gbuffer->varyings; first += 4)
            for (size_t lane = 0; lane < BLOCK_LANES; lane++)
                for (size_t c = 0; c < 4; c++)
                    pass->texels.items[first / 4 * stack + texel_of(block, lane)][c] =
                        planes[first + c][lane];
    }
    return upload_float_texture(gpu, &(image){pass->texels.items, WIDTH, stacks * rows, 4, HM_SAMPLE_F32},
                                out);
}

static hm_status shade(const band_context *band_context, gbuffer *gbuffer) {
    gbuffer_pass *owner = band_context->owner;
    passes *passes = owner->passes;
    gpu *gpu = passes->gpu;
    const uint32_t rows = 2 * (uint32_t)((gbuffer->block_count + BLOCKS_IN_ROW - 1) / BLOCKS_IN_ROW);
    gpu_texture **texture;
    resource_cache_sweep(passes->draw_data->resource_cache);
    TRY(resource_cache_texture_of(passes->draw_data->resource_cache, gbuffer, &texture));
    if (!*texture)
        TRY(upload(owner, gbuffer, rows, texture));
    TRY(passes_set_frame_texture(passes, FRAME_GBUFFER, *texture));
    TRY(target_ensure(gpu, &owner->colors,
                      (gpu_texture_desc){.format = GPU_RGBA32F, .width = WIDTH, .height = rows}));
    pass pass = band_context->shading;
    pass.targets.color = owner->colors.texture;
    TRY(passes_run(passes, &pass, band_context->frame, band_context->queue));
    if (!ARRAY_RESERVE(gpu->host, owner->texels, (size_t)rows * WIDTH))
        return FAIL_MEMORY();
    gpu->api->texture_read(gpu, owner->colors.texture, owner->texels.items);
    return HM_OK;
}

static void read_block(const void *user, const gbuffer *gbuffer, size_t block, block_plane colors[4]) {
    (void)gbuffer;
    const float *texels = user;
    for (size_t lane = 0; lane < BLOCK_LANES; lane++)
        for (size_t c = 0; c < 4; c++)
            colors[c][lane] = texels[4 * texel_of(block, lane) + c];
}

static hm_status draw_band(void *user, gbuffer *gbuffer, const cpu_output *output) {
    const band_context *band_context = user;
    if (gbuffer->block_count)
        TRY(shade(band_context, gbuffer));
    cpu_kernels_best()->resolve(output, gbuffer, read_block, band_context->owner->texels.items);
    return HM_OK;
}

hm_status gbuffer_pass_run(gbuffer_pass *pass, frame *frame, queue *queue, const frame_block *block) {
    static const shadow_plan NO_SHADOWS; /* the shader samples the device's shadow map */
    band_context band_context = {
        pass, frame, queue, {PASS_GBUFFER, .format = GPU_RGBA32F, .samples = 1, .features = FEATURE_GBUFFER}};
    glm_mat4_copy((vec4 *)block->screen_from_world, band_context.shading.clip_from_world);
    /* Compile now, so that errors are reported even if no pixel is covered. */
    TRY(passes_compile(pass->passes, &band_context.shading, frame, queue));
    return deferred_run(&(deferred_pass){frame, queue, block, &NO_SHADOWS, draw_band, &band_context},
                        &pass->cache);
}

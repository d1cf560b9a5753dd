/* Draws a mesh in UV space with its material's own GLSL, one tile at a time. */
#include "render/renderer_internal.h"

enum { TILE_SAMPLES = 1024 }; /* samples along each side of a tile */

typedef struct baker {
    const bake_job *job;
    frame *frame;
    queue *queue;
    passes passes; /* a copy of the renderer's, whose frame block is followed by a bake_block */
    target target;
    uint32_t tile_width, tile_height; /* in texels */
    vec4 *values, *coverage;
} baker;

/* Computes the matrix from a tile's UVs to clip space. V points down, so that the mesh is seen from the
   front. */
static void clip_from_uv(const baker *baker, const bake_tile *tile, mat4 out) {
    const bake_job *job = baker->job;
    const double map[2] = {job->width, job->height}, first[2] = {tile->x, tile->y},
                 size[2] = {baker->tile_width, baker->tile_height};
    glm_mat4_identity(out);
    for (size_t axis = 0; axis < 2; axis++) {
        const double sign = axis ? -1 : 1, texels_per_uv = map[axis] / (double)job->uv_extent[axis];
        const double start = (double)job->uv_origin[axis] * texels_per_uv + first[axis];
        out[axis][axis] = (float)(sign * 2 * texels_per_uv / size[axis]);
        out[3][axis] = (float)(-sign * (2 * start / size[axis] + 1));
    }
}

static hm_status draw_tile(baker *baker, const bake_tile *tile, int32_t output, vec4 *samples) {
    gpu *gpu = baker->passes.gpu;
    pass pass = {PASS_BAKE, .targets.color = baker->target.texture, .format = GPU_RGBA32F, .samples = 1,
                 .blend = output == BAKE_COVERAGE ? GPU_BLEND_ADDITIVE : GPU_BLEND_NONE};
    clip_from_uv(baker, tile, pass.clip_from_world);
    gpu->api->buffer_write(gpu, baker->passes.frame_set.block,
                           sizeof(frame_block) + offsetof(bake_block, output), sizeof output, &output);
    TRY(passes_run(&baker->passes, &pass, baker->frame, baker->queue));
    gpu->api->texture_read(gpu, baker->target.texture, samples);
    return HM_OK;
}

static hm_status draw_tiles(baker *baker) {
    const bake_job *job = baker->job;
    bake_tile tile = {.samples = job->samples,
                      .stride = baker->target.desc.width,
                      .rows = baker->target.desc.height,
                      .values = (const vec4 *)baker->values,
                      .coverage = (const vec4 *)baker->coverage};
    for (tile.y = 0; tile.y < job->height; tile.y += baker->tile_height) {
        for (tile.x = 0; tile.x < job->width; tile.x += baker->tile_width) {
            tile.width = MIN(baker->tile_width, job->width - tile.x);
            tile.height = MIN(baker->tile_height, job->height - tile.y);
            if (job->needs_coverage)
                TRY(draw_tile(baker, &tile, BAKE_COVERAGE, baker->coverage));
            TRY(draw_tile(baker, &tile, job->block.output, baker->values));
            job->receive(job->result, &tile);
        }
    }
    return HM_OK;
}

static hm_status prepare_draw(renderer *renderer, baker *baker) {
    struct {
        frame_block frame;
        bake_block bake;
    } blocks = {.bake = baker->job->block};
    gpu *gpu = renderer->gpu;
    shadow_plan shadows;
    TRY(renderer_begin_frame(renderer, baker->frame, &blocks.frame, &shadows));
    TRY(renderer_set_brdf_table(renderer, baker->queue));
    vec3 *bounds = baker->frame->scene->bounds;
    mat4 sees_everything = GLM_MAT4_IDENTITY_INIT; /* so that the queue culls nothing */
    glm_scale_uni(sees_everything, 0.5f / fmaxf(glm_vec3_norm(bounds[0]) + glm_vec3_norm(bounds[1]), 1));
    TRY(queue_order(baker->queue, baker->frame, sees_everything, false));
    if (!baker->queue->runs.count)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the mesh is too large to bake");
    baker->queue->runs.count = 1; /* any later run would only draw the same triangles again, for blending */
    TRY(draw_data_upload_materials(&renderer->draw_data, baker->queue, &baker->frame->stats));
    TRY(draw_data_upload_objects(&renderer->draw_data, baker->queue, baker->frame->scene));
    baker->passes = renderer->passes;
    baker->passes.frame_set.block = NULL;
    baker->passes.frame_set.block_size = sizeof blocks;
    return gpu->api->buffer_create(gpu, GPU_UNIFORMS, sizeof blocks, &blocks, &baker->passes.frame_set.block);
}

static hm_status prepare_tiles(gpu *gpu, baker *baker) {
    const bake_job *job = baker->job;
    baker->tile_width = MIN(job->width, TILE_SAMPLES / job->samples);
    baker->tile_height = MIN(job->height, TILE_SAMPLES / job->samples);
    const gpu_texture_desc desc = {.format = GPU_RGBA32F,
                                   .width = baker->tile_width * job->samples,
                                   .height = baker->tile_height * job->samples};
    const size_t count = (size_t)desc.width * desc.height;
    baker->values = host_alloc(gpu->host, (job->needs_coverage ? 2 : 1) * count * sizeof(vec4));
    if (!baker->values)
        return FAIL_MEMORY();
    baker->coverage = job->needs_coverage ? baker->values + count : NULL;
    return target_ensure(gpu, &baker->target, desc);
}

static hm_status submit(renderer *renderer, baker *baker) {
    gpu *gpu = renderer->gpu;
    TRY(gpu->api->begin(gpu));
    hm_status status = prepare_draw(renderer, baker);
    if (status == HM_OK)
        status = prepare_tiles(gpu, baker);
    if (status == HM_OK)
        status = draw_tiles(baker);
    gpu->api->destroy(gpu, baker->passes.frame_set.block);
    target_free(gpu, &baker->target);
    host_free(gpu->host, baker->values);
    renderer_end_frame(renderer, baker->frame);
    return gpu_finish(gpu, status);
}

hm_status renderer_bake(renderer *renderer, frame *frame, const bake_job *job) {
    TRY(renderer_check_binding(renderer, false));
    queue queue = {.host = renderer->gpu->host};
    hm_status status = renderer_queue(renderer, frame, &queue);
    if (status == HM_OK) {
        const shader *shader = queue.materials.items[0].variant.shader;
        const char *unsupported = bake_unsupported_reason(shader);
        status = unsupported ? FAIL(HM_ERROR_UNSUPPORTED, "%s cannot be baked: %s", shader->name, unsupported)
                             : submit(renderer, &(baker){job, frame, .queue = &queue});
    }
    queue_free(&queue);
    return status;
}

#include "render/deferred.h"

#include "render/frame_uniforms.h"

/* A band is small enough for its pixel sums to stay in the processor's cache. The G-buffers of an image
   larger than MAX_CACHED_PIXELS are not cached. */
enum { BAND_PIXELS = 256 * 256, MAX_CACHED_PIXELS = 1024 * 1024 };

typedef struct deferred_state {
    const deferred_pass *pass;
    const host *host;
    raster_object *objects; /* with strong references, since the scene may change between bands */
    raster_view view;
    /* The rasteriser and the shadow map are created at the first band that is not in the cache. */
    rasterizer rasterizer;
    float *shadow_map;
    cpu_output output;
} deferred_state;

const char *deferred_unsupported_in_frame(const frame *frame) {
    if (frame->uses_host_target)
        return "into the host's framebuffer";
    if (frame->quality == HM_QUALITY_HIGH)
        return "at high quality";
    if (frame->bloom > 0 && frame_is_lit(frame))
        return "bloom";
    size_t triangles = 0;
    for (size_t i = 0; i < frame->scene->items.count; i++) {
        const scene_item *item = &frame->scene->items.items[i];
        if (item->is_backdrop)
            return "the environment as a background";
        triangles += MAX(item->mesh->indices.count, item->mesh->vertices.count) / 3;
    }
    return triangles > RASTER_MAX_TRIANGLES ? "over 16 million triangles" : NULL;
}

/* Returns whether every view ray hits at most one surface, so that one G-buffer layer is enough for
   blending. */
static bool has_single_depth_layer(const frame *frame, const states *states) {
    return frame->scene->items.count == 1 && frame->scene->items.items[0].mesh->is_convex &&
           states->cull_mode != HM_CULL_MODE_NONE;
}

const char *deferred_unsupported_in_material(const variant *variant, const states *states,
                                             const frame *frame) {
    const bool is_opaque = states->blend_mode == HM_BLEND_MODE_OPAQUE;
    if (states->blend_mode == HM_BLEND_MODE_ALPHA && !has_single_depth_layer(frame, states))
        return "several layers of blended surfaces, as on a hollow shape or over the ground";
    if (!is_opaque && states->blend_mode != HM_BLEND_MODE_ALPHA)
        return "with a blend mode other than opaque and alpha";
    if (!states->depth_test || (is_opaque && !states->depth_write) ||
        states->depth_func != HM_DEPTH_FUNC_LESS_EQUAL)
        return "a material with custom depth states";
    return shader_is_plain_surface(variant->shader) ? NULL : "a shader other than PBR and Unlit";
}

static hm_status list_objects(deferred_state *state) {
    const queue *queue = state->pass->queue;
    const frame *frame = state->pass->frame;
    if (!(state->objects = host_alloc_raw(state->host, (queue->draws.count + 1) * sizeof(raster_object))))
        return FAIL_MEMORY();
    bool has_occlusion = false;
    for (size_t i = 0; i < queue->draws.count; i++) {
        const queued_draw *draw = &queue->draws.items[i];
        const scene_item *item = &frame->scene->items.items[draw->item];
        const queued_material *material = &queue->materials.items[draw->material];
        state->objects[i] = (raster_object){object_retain(item->mesh),
                                            item->object,
                                            draw->material,
                                            material->states.cull_mode,
                                            material->states.cast_shadows,
                                            material->is_occluded && item->mesh->occlusion.count};
        has_occlusion |= state->objects[i].is_occluded;
    }
    state->view = (raster_view){.objects = state->objects,
                                .object_count = (uint32_t)queue->draws.count,
                                .material_count = (uint32_t)queue->materials.count,
                                .width = frame->target.width,
                                .height = frame->target.height,
                                .has_occlusion = has_occlusion};
    glm_mat4_copy((vec4 *)state->pass->block->screen_from_world, state->view.clip_from_world);
    return HM_OK;
}

/* Returns a hash of all the inputs of the G-buffers, or 0 if they should not be cached. */
static uint64_t key_of(const deferred_state *state) {
    const raster_view *view = &state->view;
    if (view->object_count != 1 || view->width * view->height > MAX_CACHED_PIXELS)
        return 0;
    const raster_object *object = view->objects;
    const uint64_t parts[] = {object->mesh->hash,  object->material, object->cull_mode, object->casts_shadows,
                              object->is_occluded, view->width,      view->height};
    uint64_t key = hash_bytes(hash_bytes(0, parts, sizeof parts), &object->block, sizeof object->block);
    key = hash_bytes(key, view->clip_from_world, sizeof view->clip_from_world);
    const frame_block *block = state->pass->block;
    for (int32_t i = 0; state->pass->shadows->count && i < block->light_count; i++)
        key = hash_bytes(key, &block->lights[i], sizeof(light_block));
    return key;
}

static hm_status rasterize_band(deferred_state *state, uint32_t first_row, uint32_t rows, gbuffer **out) {
    const shadow_plan *shadows = state->pass->shadows;
    if (shadows->count && !state->shadow_map)
        TRY(shadow_map_draw(state->host, &state->view, shadows, &state->shadow_map));
    if (!state->rasterizer.view)
        TRY(rasterizer_init(&state->rasterizer, state->host, &state->view, &QUAD_SAMPLES));
    TRY(gbuffer_create(&state->rasterizer, first_row, rows, shadows->count, out));
    if (shadows->count)
        shadow_map_apply(state->shadow_map, shadows, state->pass->block, *out);
    return HM_OK;
}

static hm_status draw_band(deferred_state *state, gbuffer *band) {
    /* The first band is the largest, so its allocation serves the rest. */
    if (!state->output.sums &&
        !(state->output.sums = host_alloc_raw(state->host, 4 * band->pixel_count * sizeof(float))))
        return FAIL_MEMORY();
    return state->pass->draw_band(state->pass->user, band, &state->output);
}

static hm_status draw_bands(deferred_state *state, gbuffer_cache *cache) {
    TRY(list_objects(state));
    const uint64_t key = key_of(state);
    const uint32_t height = state->view.height;
    const uint32_t rows = MAX(BAND_PIXELS / state->view.width / RASTER_STRIP_ROWS, 1) * RASTER_STRIP_ROWS;
    for (uint32_t first = 0; first < height; first += rows) {
        gbuffer *band = key ? gbuffer_cache_get(cache, hash_number(key, first)) : NULL;
        hm_status status = HM_OK;
        if (!band) {
            TRY(rasterize_band(state, first, MIN(rows, height - first), &band));
            status = key ? gbuffer_cache_put(cache, hash_number(key, first), band) : HM_OK;
        }
        status = status == HM_OK ? draw_band(state, band) : status;
        object_release(band);
        TRY(status);
    }
    return HM_OK;
}

hm_status deferred_run(const deferred_pass *pass, gbuffer_cache *cache) {
    const frame *frame = pass->frame;
    deferred_state state = {pass, pass->queue->host,
                            .output = {frame->target,
                                       frame_is_lit(frame) ? frame->tone_map : HM_TONE_MAP_NONE,
                                       frame_is_data(frame), frame_exposure_scale(frame),
                                       .checker_side = frame_checker_side(frame)}};
    frame_uniforms_pack_background(frame, frame->background, state.output.background);
    hm_status status = draw_bands(&state, cache);
    if (state.rasterizer.view)
        rasterizer_free(&state.rasterizer);
    for (uint32_t i = 0; i < state.view.object_count; i++)
        object_release(state.objects[i].mesh);
    void *arrays[] = {state.objects, state.shadow_map, state.output.sums};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        host_free(state.host, arrays[i]);
    return status;
}

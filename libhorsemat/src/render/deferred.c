#include "render/deferred.h"

#include "core/os.h"
#include "render/frame_uniforms.h"

#include <stdatomic.h>

/* A band is small enough for its pixel sums to stay in the processor's cache. The G-buffers of an image
   larger than MAX_CACHED_PIXELS are not cached. */
enum { BAND_PIXELS = 256 * 256, MAX_CACHED_PIXELS = 1024 * 1024 };

typedef struct deferred_state {
    const deferred_pass *pass;
    const host *host;
    raster_object *objects; /* with strong references, since the scene may change between bands */
    raster_view view;
    uint32_t band_rows;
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

static hm_status prepare_rasterizer(deferred_state *state) {
    const shadow_plan *shadows = state->pass->shadows;
    if (state->rasterizer.view)
        return HM_OK;
    if (shadows->count)
        TRY(shadow_map_draw(state->host, &state->view, shadows, &state->shadow_map));
    return rasterizer_init(&state->rasterizer, state->host, &state->view, &QUAD_SAMPLES);
}

/* Returns NULL when out of memory. It changes nothing in the state, so any thread may run it. */
static gbuffer *rasterize_band(const deferred_state *state, uint32_t first_row) {
    const shadow_plan *shadows = state->pass->shadows;
    const uint32_t rows = MIN(state->band_rows, state->view.height - first_row);
    gbuffer *band;
    if (gbuffer_create(&state->rasterizer, first_row, rows, shadows->count, &band) != HM_OK)
        return NULL;
    if (shadows->count)
        shadow_map_apply(state->shadow_map, shadows, state->pass->block, band);
    return band;
}

static hm_status draw_band(deferred_state *state, gbuffer *band) {
    /* The first band is the largest, so its allocation serves the rest. */
    if (!state->output.sums &&
        !(state->output.sums = host_alloc_raw(state->host, 4 * band->pixel_count * sizeof(float))))
        return FAIL_MEMORY();
    return state->pass->draw_band(state->pass->user, band, &state->output);
}

static hm_status draw_cached_bands(deferred_state *state, gbuffer_cache *cache, uint64_t key) {
    for (uint32_t first = 0; first < state->view.height; first += state->band_rows) {
        gbuffer *band = gbuffer_cache_get(cache, hash_number(key, first));
        hm_status status = HM_OK;
        if (!band) {
            TRY(prepare_rasterizer(state));
            band = rasterize_band(state, first);
            status = band ? gbuffer_cache_put(cache, hash_number(key, first), band) : FAIL_MEMORY();
        }
        status = status == HM_OK ? draw_band(state, band) : status;
        object_release(band);
        TRY(status);
    }
    return HM_OK;
}

typedef struct band_pair {
    const deferred_state *state;
    uint32_t first_row, count;
    _Atomic uint32_t next;
    gbuffer *bands[2];
} band_pair;

static void rasterize_pair(void *user) {
    band_pair *pair = user;
    for (uint32_t i; (i = atomic_fetch_add(&pair->next, 1)) < pair->count;)
        pair->bands[i] = rasterize_band(pair->state, pair->first_row + i * pair->state->band_rows);
}

/* Rasterising takes most of the time of a frame that is not cached, so two threads take a band each. */
static hm_status draw_band_pairs(deferred_state *state) {
    TRY(prepare_rasterizer(state));
    const uint32_t height = state->view.height, rows = state->band_rows;
    hm_status status = HM_OK;
    for (uint32_t first = 0; status == HM_OK && first < height; first += 2 * rows) {
        band_pair pair = {state, first, .count = first + rows < height ? 2 : 1};
        /* A host's allocator may not expect two threads within one call. */
        if (pair.count == 2 && !state->host->reallocate)
            os_run_together(rasterize_pair, rasterize_pair, &pair);
        else
            rasterize_pair(&pair);
        for (uint32_t i = 0; i < pair.count; i++) {
            if (status == HM_OK)
                status = pair.bands[i] ? draw_band(state, pair.bands[i]) : FAIL_MEMORY();
            object_release(pair.bands[i]);
        }
    }
    return status;
}

static hm_status draw_bands(deferred_state *state, gbuffer_cache *cache) {
    TRY(list_objects(state));
    const uint64_t key = key_of(state);
    uint32_t strips = MAX(BAND_PIXELS / state->view.width / RASTER_STRIP_ROWS, 1);
    if (!key) /* so that a small image has a band for each thread */
        strips = MIN(strips, (state->view.height - 1) / (2 * RASTER_STRIP_ROWS) + 1);
    state->band_rows = strips * RASTER_STRIP_ROWS;
    return key ? draw_cached_bands(state, cache, key) : draw_band_pairs(state);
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

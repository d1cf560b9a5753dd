#include "render/cpu_renderer.h"

#include "render/brdf_table.h"
#include "render/deferred.h"
#include "render/frame_uniforms.h"
#include "render/lights.h"

struct cpu_renderer {
    const host *host;
    os_monitor *lock;
    const cpu_kernels *kernels;
    texture_cache textures;
    gbuffer_cache gbuffers;
    float brdf_table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4];
    image brdf_image; /* empty until the first frame */
};

/* Holds all that shading reads while the lock is released. */
typedef struct cpu_frame {
    const cpu_renderer *renderer;
    cpu_material *materials;
    cpu_lighting lighting;
} cpu_frame;

hm_status cpu_renderer_create(const host *host, os_monitor *lock, cpu_renderer **out) {
    cpu_renderer *renderer = host_alloc(host, sizeof *renderer);
    if (!renderer)
        return FAIL_MEMORY();
    renderer->host = host;
    renderer->lock = lock;
    renderer->kernels = cpu_kernels_best();
    hm_status status = texture_cache_init(&renderer->textures, host, NULL, lock);
    if (status == HM_OK)
        *out = renderer;
    else
        cpu_renderer_destroy(renderer);
    return status;
}

void cpu_renderer_destroy(cpu_renderer *renderer) {
    texture_cache_stop(&renderer->textures);
    texture_cache_free(&renderer->textures);
    gbuffer_cache_clear(&renderer->gbuffers, renderer->host);
    host_free(renderer->host, renderer);
}

void cpu_renderer_trim(cpu_renderer *renderer) {
    texture_cache_trim(&renderer->textures, true);
    gbuffer_cache_clear(&renderer->gbuffers, renderer->host);
}

static const char *unsupported_in_material(const variant *variant, const states *states, const frame *frame) {
    const char *unsupported = deferred_unsupported_in_material(variant, states, frame);
    return unsupported ? unsupported : cpu_material_find_unsupported(variant);
}

/* Returns the frame's first unsupported feature, or NULL. It decodes no textures. */
static const char *find_unsupported(const host *host, const frame *frame) {
    if (frame->view != HM_VIEW_SHADED)
        return "a view other than shaded";
    const char *unsupported = deferred_unsupported_in_frame(frame);
    map seen = {.host = host};
    for (size_t i = 0; !unsupported && i < frame->scene->items.count; i++) {
        instance *instance = frame->scene->items.items[i].instance;
        if (map_get(&seen, (uintptr_t)instance))
            continue;
        (void)map_put(&seen, (uintptr_t)instance, instance); /* a failure only costs a repeated check */
        instance_sync(instance);
        const states states = instance_states(instance);
        unsupported = unsupported_in_material(
            &(variant){instance_shader(instance), .keywords = instance_keywords(instance)}, &states, frame);
    }
    map_free(&seen);
    return unsupported;
}

/* Copies the materials. It returns an unsupported feature if a material gained one while the textures were
   being decoded, and otherwise NULL. */
static const char *read_materials(const frame *frame, const queue *queue, cpu_material *materials) {
    for (size_t i = 0; i < queue->materials.count; i++) {
        const queued_material *each = &queue->materials.items[i];
        const char *unsupported = unsupported_in_material(&each->variant, &each->states, frame);
        if (unsupported)
            return unsupported;
        const queued_texture *textures = queue->textures.items;
        cpu_texture maps[SHADER_MAX_KEYWORDS];
        for (size_t slot = 0; slot < each->texture_count; slot++) {
            maps[slot].mips =
                texture_cache_pixels(textures[each->first_texture + slot].cached, &maps[slot].is_srgb);
            if (!maps[slot].mips)
                return "a native texture of the host";
        }
        cpu_material_read(each->instance, &each->variant, maps, &materials[i]);
    }
    return NULL;
}

static void shade_block(const void *user, const gbuffer *gbuffer, size_t block, block_plane colors[4]) {
    const cpu_frame *frame = user;
    frame->renderer->kernels->shade(&frame->materials[gbuffer->blocks[block].material], &frame->lighting,
                                    gbuffer, block, colors);
}

static hm_status draw_band(void *user, gbuffer *gbuffer, const cpu_output *output) {
    const cpu_renderer *renderer = ((const cpu_frame *)user)->renderer;
    os_monitor_leave(renderer->lock);
    renderer->kernels->resolve(output, gbuffer, shade_block, user);
    os_monitor_enter(renderer->lock);
    return HM_OK;
}

static hm_status draw_queue(cpu_renderer *renderer, frame *frame, queue *queue, cpu_material *materials) {
    if (!renderer->brdf_image.pixels) {
        brdf_table_fill(renderer->brdf_table);
        renderer->brdf_image =
            (image){renderer->brdf_table, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE, 4, HM_SAMPLE_F32};
    }
    frame_block block;
    shadow_plan shadows;
    lights_cull(frame);
    frame->stats.lights = frame->light_count;
    frame_uniforms_pack(frame, &block);
    lights_pack(frame, renderer->textures.largest_side, &block, &shadows);
    TRY(queue_find_occlusion(queue, frame, true));
    TRY(queue_group(queue, HM_BATCHING_NONE));
    TRY(queue_order(queue, frame, block.screen_from_world, shadows.count > 0));
    cpu_frame shared = {renderer, materials, {&block, &frame->environment->atlas, &renderer->brdf_image}};
    return deferred_run(&(deferred_pass){frame, queue, &block, &shadows, draw_band, &shared},
                        &renderer->gbuffers);
}

static hm_status gather_and_draw(cpu_renderer *renderer, frame *frame, queue *queue,
                                 const char **unsupported) {
    TRY(queue_gather(queue, frame, &renderer->textures));
    cpu_material *materials =
        host_alloc_raw(renderer->host, (queue->materials.count + 1) * sizeof *materials);
    if (!materials)
        return FAIL_MEMORY();
    /* The scene may have grown while the lock was released. */
    *unsupported = deferred_unsupported_in_frame(frame);
    if (!*unsupported)
        *unsupported = read_materials(frame, queue, materials);
    hm_status status =
        *unsupported || frame->is_warm_up ? HM_OK : draw_queue(renderer, frame, queue, materials);
    host_free(renderer->host, materials);
    return status;
}

hm_status cpu_renderer_draw(cpu_renderer *renderer, frame *frame, const char **unsupported) {
    *unsupported = renderer->kernels ? find_unsupported(renderer->host, frame)
                                     : "anything, because it was built without vector extensions";
    if (*unsupported)
        return HM_OK;
    queue queue = {.host = renderer->host};
    texture_pin pin;
    texture_cache_pin(&renderer->textures, &pin);
    hm_status status = gather_and_draw(renderer, frame, &queue, unsupported);
    texture_cache_unpin(&renderer->textures, &pin);
    queue_free(&queue);
    texture_cache_trim(&renderer->textures, false);
    frame->stats.textures = (uint32_t)renderer->textures.entries.count;
    return status;
}

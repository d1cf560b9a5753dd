#include "render/queue.h"

#include "shader/batch.h"

/* No map is shrunk below this, so that small images share their textures. */
enum { MIN_TEXTURE_SIDE = 256 };

typedef struct builder {
    queue *queue;
    frame *frame;
    texture_cache *cache;
    const fallback_textures *fallbacks;
    texture_round round;
    map materials; /* by instance */
} builder;

/* Returns the longest side that the image can show of this map. Only the built-in shaders are known to read
   their maps at the mesh's own UVs. */
static uint32_t choose_limit(const builder *builder, const queued_material *material, const entry *entry,
                             gpu_texture_kind kind) {
    uint32_t largest = builder->cache->gpu->limits.texture_side;
    float repeats = fminf(fabsf(entry->transform.scale[0]), fabsf(entry->transform.scale[1]));
    if (builder->frame->pixels_per_uv == 0 || !material->variant.shader->is_builtin ||
        entry->filter == HM_FILTER_NEAREST || kind != GPU_TEXTURE_2D)
        return largest;
    uint32_t limit = MIN_TEXTURE_SIDE;
    while (limit < largest && (float)limit * repeats < builder->frame->pixels_per_uv)
        limit *= 2;
    return MIN(limit, largest);
}

static fallback_texture fallback_for(const property *property) {
    if (property->flags & PROPERTY_IS_NORMAL)
        return FALLBACK_NORMAL;
    if (property_is_texture(property))
        return property->fallback;
    if (property->flags & PROPERTY_IS_OCCLUSION)
        return FALLBACK_WHITE;
    return property->default_value.floats[0] == 0 ? FALLBACK_BLACK : FALLBACK_GREY;
}

static gpu_sampler_desc sampler_for(const entry *entry) {
    static const gpu_wrap WRAPS[] = {[HM_WRAP_REPEAT] = GPU_WRAP_REPEAT,
                                     [HM_WRAP_CLAMP] = GPU_WRAP_CLAMP,
                                     [HM_WRAP_MIRROR] = GPU_WRAP_MIRROR};
    static const gpu_filter FILTERS[] = {
        [HM_FILTER_LINEAR] = GPU_FILTER_LINEAR, [HM_FILTER_NEAREST] = GPU_FILTER_NEAREST};
    return (gpu_sampler_desc){.wrap = {WRAPS[entry->wrap[0]], WRAPS[entry->wrap[1]]},
                              .filter = FILTERS[entry->filter],
                              .has_mips = true,
                              .anisotropy = (uint32_t)entry->anisotropy};
}

static hm_status add_texture(builder *builder, queued_material *material, const property *property) {
    texture *faces[CUBE_FACES];
    for (size_t i = 0; i < CUBE_FACES; i++)
        faces[i] = builder->fallbacks->items[fallback_for(property)];
    texture_spec spec = {.layers = faces, .layer_count = 1};
    if (property->type == PROPERTY_TEXTURE_CUBE)
        spec = (texture_spec){.layers = faces, .layer_count = CUBE_FACES, .kind = GPU_TEXTURE_CUBE};
    if (property->type == PROPERTY_TEXTURE_ARRAY)
        spec.kind = GPU_TEXTURE_ARRAY;

    spec.keeps_pixels = material->is_packable;
    const texture_spec placeholder = spec;
    queued_texture queued = {.sampler.has_mips = true};
    const setting *setting = instance_setting(material->instance, property);
    if (setting && (!builder->frame->is_warm_up || builder->frame->loading == HM_LOADING_EAGER)) {
        const entry *entry = &setting->entry;
        spec.layers = setting->layers.items + (spec.kind == GPU_TEXTURE_2D ? entry->layer : 0);
        spec.layer_count = spec.kind == GPU_TEXTURE_2D ? 1 : (uint32_t)setting->layers.count;
        spec.request.limit = choose_limit(builder, material, entry, spec.kind);
        spec.request.srgb = entry->srgb;
        spec.is_persistent = builder->frame->pixels_per_uv == 0;
        material->is_packable &= !spec.layers[0]->native;
        spec.request.cutout = entry->srgb && !fields_has(entry->given, ENTRY_CHANNEL) &&
                              material->states.blend_mode != HM_BLEND_MODE_OPAQUE &&
                              material->states.blend_mode != HM_BLEND_MODE_PREMULTIPLIED;
        queued.sampler = sampler_for(entry);
    }
    TRY(texture_cache_request(builder->cache, &spec, &builder->round, &queued.cached));
    if (!queued.cached)
        TRY(texture_cache_request(builder->cache, &placeholder, &builder->round, &queued.cached));
    return ARRAY_PUSH(builder->queue->host, builder->queue->textures, queued) ? HM_OK : FAIL_MEMORY();
}

static hm_status find_material(builder *builder, instance *instance, queued_material **out) {
    queue *queue = builder->queue;
    if ((*out = map_get(&builder->materials, (uintptr_t)instance)))
        return HM_OK;
    queued_material *material = *out = &queue->materials.items[queue->materials.count++];
    if (!map_put(&builder->materials, (uintptr_t)instance, material))
        return FAIL_MEMORY();
    instance_sync(instance);
    const shader *shader = instance_shader(instance);
    *material = (queued_material){
        .instance = instance, .states = instance_states(instance), .first_texture = queue->textures.count};
    /* The other views show the surface itself, which blending would mix with what is behind. */
    if (!frame_is_lit(builder->frame) && states_is_blended(material->states.blend_mode)) {
        material->states.blend_mode = HM_BLEND_MODE_OPAQUE;
        material->states.depth_write = true;
    }
    material->variant =
        (variant){shader, instance_keywords(instance), material->states.blend_mode, builder->frame->view, 0};
    material->is_transmissive = variant_has_layer(&material->variant, LAYER_TRANSMISSION);
    material->is_packable =
        builder->frame->batching == HM_BATCHING_ARRAYS && batch_takes_arrays(&material->variant);
    for (size_t i = 0; i < shader->properties.count; i++)
        if (variant_samples(&material->variant, &shader->properties.items[i]))
            TRY(add_texture(builder, material, &shader->properties.items[i]));
    material->texture_count = queue->textures.count - material->first_texture;
    return HM_OK;
}

static hm_status add_items(builder *builder) {
    queue *queue = builder->queue;
    scene *scene = builder->frame->scene;
    queue->textures.count = queue->materials.count = queue->draws.count = 0;
    if (!ARRAY_RESERVE(queue->host, queue->materials, scene->items.count) || /* the map points into it */
        !ARRAY_RESERVE(queue->host, queue->draws, scene->items.count))
        return FAIL_MEMORY();
    queued_material *material = NULL;
    for (uint32_t i = 0; i < scene->items.count; i++) {
        if (!material || material->instance != scene->items.items[i].instance)
            TRY(find_material(builder, scene->items.items[i].instance, &material));
        material->item_count++;
        queue->draws.items[queue->draws.count++] =
            (queued_draw){0, i, (uint32_t)(material - queue->materials.items)};
    }
    return HM_OK;
}

hm_status queue_gather(queue *queue, frame *frame, texture_cache *cache, const fallback_textures *fallbacks) {
    for (bool again = true; again;) {
        const texture_round round = {frame->cache_folder, frame->loading == HM_LOADING_BACKGROUND,
                                     .reloads = frame->reloads};
        builder builder = {queue, frame, cache, fallbacks, round, {.host = queue->host}};
        hm_status status = add_items(&builder);
        map_free(&builder.materials);
        TRY(texture_cache_finish_round(cache, &builder.round, status, &frame->stats.textures_loaded, &again));
        frame->stats.textures_pending += again ? 0 : builder.round.pending;
    }
    return HM_OK;
}

void queue_free(queue *queue) {
    void *arrays[] = {queue->textures.items, queue->materials.items, queue->groups.items, queue->draws.items,
                      queue->runs.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        host_free(queue->host, arrays[i]);
}

#include "render/queue.h"

#include "shader/batch.h"

#include <string.h>

/* No map is shrunk below this, so that small images share their textures. */
enum { MIN_TEXTURE_SIDE = 256 };

/* From this roughness on, a reflection is too blurred to show the steps of an 8-bit normal map. */
#define MIN_MATTE_ROUGHNESS 0.3f
#define MAX_MIRROR_ROUGHNESS 0.03f

typedef struct builder {
    queue *queue;
    frame *frame;
    texture_cache *cache;
    texture_round round;
    map materials; /* by instance */
} builder;

/* Returns the longest side that the image can show of this map. Only the built-in shaders are known to read
   their maps at the mesh's own UVs. */
static uint32_t choose_limit(const builder *builder, const queued_material *material, const entry *entry,
                             gpu_texture_kind kind) {
    uint32_t largest = builder->cache->largest_side;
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

/* Gives the least and the mean value of a number that may be a map. Returns false if its texture, which must
 * have been requested, is not decoded yet. */
static bool measure_number(const builder *builder, const queued_material *material, const property *number,
                           float *least, float *mean) {
    const setting *setting = instance_setting(material->instance, number);
    *least = *mean = (setting ? &setting->entry.numbers : &number->default_value)->floats[0];
    if (!setting || !variant_samples(&material->variant, number))
        return true;
    size_t index = material->first_texture;
    for (const property *each = material->variant.shader->properties.items; each < number; each++)
        index += variant_samples(&material->variant, each);
    const channel_stats *stats = texture_cache_stats(builder->queue->textures.items[index].cached);
    if (!stats)
        return false;
    stats += setting->entry.channel;
    *least *= setting->entry.invert ? 1 - stats->most : stats->least;
    *mean *= setting->entry.invert ? 1 - stats->mean : stats->mean;
    return true;
}

/* Decides how precise a normal map must be, by the roughness that PBR declares before it. Returns false if
 * that is not known yet. An exact JPEG takes three times as long, so merely glossy patches do not get one. */
static bool choose_precision(const builder *builder, const queued_material *material, const property *normal,
                             image_request *request) {
    const shader *shader = material->variant.shader;
    if (!shader->is_builtin)
        return true;
    const char *name = strcmp(normal->name, "clearcoat_normal") == 0 ? "clearcoat_roughness" : "roughness";
    const property *roughness = shader_find_property(shader, name);
    float least = 1, mean = 1;
    if (roughness && !measure_number(builder, material, roughness, &least, &mean))
        return false;
    request->deep = least < MIN_MATTE_ROUGHNESS || builder->frame->view == HM_VIEW_NORMAL;
    request->exact = mean < MIN_MATTE_ROUGHNESS || least < MAX_MIRROR_ROUGHNESS;
    return true;
}

static bool reads_textures(const frame *frame) {
    return !frame->is_warm_up || frame->loading == HM_LOADING_EAGER;
}

/* Requests a texture, or its placeholder while it loads, and adds it to the queue. */
static hm_status push_texture(builder *builder, const texture_spec *spec, const texture_spec *placeholder,
                              queued_texture queued) {
    TRY(texture_cache_request(builder->cache, spec, &builder->round, &queued.cached));
    if (!queued.cached)
        TRY(texture_cache_request(builder->cache, placeholder, &builder->round, &queued.cached));
    return ARRAY_PUSH(builder->queue->host, builder->queue->textures, queued) ? HM_OK : FAIL_MEMORY();
}

static hm_status add_texture(builder *builder, queued_material *material, const property *property) {
    texture *faces[CUBE_FACES];
    for (size_t i = 0; i < CUBE_FACES; i++)
        faces[i] = builder->cache->fallbacks[fallback_for(property)];
    texture_spec spec = {.layers = faces, .layer_count = 1};
    if (property->type == PROPERTY_TEXTURE_CUBE)
        spec = (texture_spec){.layers = faces, .layer_count = CUBE_FACES, .kind = GPU_TEXTURE_CUBE};
    if (property->type == PROPERTY_TEXTURE_ARRAY)
        spec.kind = GPU_TEXTURE_ARRAY;

    spec.keeps_pixels = material->is_packable;
    if (property->flags & PROPERTY_IS_NORMAL && !choose_precision(builder, material, property, &spec.request))
        /* This round is waiting, so there will be another, and only the slot must be kept. */
        return ARRAY_PUSH(builder->queue->host, builder->queue->textures, (queued_texture){0})
                   ? HM_OK
                   : FAIL_MEMORY();
    const texture_spec placeholder = spec;
    queued_texture queued = {.sampler.has_mips = true};
    const setting *setting = instance_setting(material->instance, property);
    if (setting && reads_textures(builder->frame)) {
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
        if (material->variant.blend_mode != HM_BLEND_MODE_OPAQUE || !frame_is_lit(builder->frame))
            spec.opacity = opacity_spec_for_map(material->instance, setting);
        queued.sampler = sampler_for(entry);
    }
    return push_texture(builder, &spec, &placeholder, queued);
}

/* Gives a mask a coverage texture for each way that its sources of opacity lie on the mesh. */
static hm_status add_coverage(builder *builder, queued_material *material) {
    const texture_spec placeholder = {.layers = &builder->cache->fallbacks[FALLBACK_WHITE], .layer_count = 1};
    for (size_t i = 0; i < OPACITY_SOURCES; i++) {
        const setting *source = opacity_source(material->instance, i);
        if (!source)
            continue;
        texture_spec spec = {.layer_count = 1,
                             .request.limit = choose_limit(builder, material, &source->entry, GPU_TEXTURE_2D),
                             .is_persistent = builder->frame->pixels_per_uv == 0,
                             .opacity = opacity_spec_along(material->instance, &source->entry),
                             .is_coverage = true};
        spec.layers = &spec.opacity.textures[i];
        size_t used = builder->queue->textures.count - material->first_texture;
        if (opacity_spec_first(&spec.opacity) != i || used >= builder->cache->material_textures)
            continue;
        material->variant.features |= COVERAGE_SOURCES[i].feature;
        material->is_packable = false;
        TRY(push_texture(builder, reads_textures(builder->frame) ? &spec : &placeholder, &placeholder,
                         (queued_texture){.sampler = sampler_for(&source->entry)}));
    }
    return HM_OK;
}

/* Adds the material that blends what a cut-out only partly covers, after all that is solid. */
static void add_fringe(queue *queue, queued_material *solid) {
    queued_material *fringe = &queue->materials.items[queue->materials.count++];
    *fringe = *solid;
    solid->has_fringe = true;
    fringe->variant.features |= FEATURE_FRINGE;
    fringe->variant.blend_mode = fringe->states.blend_mode = HM_BLEND_MODE_ALPHA;
    fringe->states.depth_write = fringe->states.cast_shadows = false;
    if (solid->states.depth_write)
        fringe->states.render_queue = MAX(solid->states.render_queue, HM_RENDER_QUEUE_TRANSPARENT);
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
    if (material->states.blend_mode == HM_BLEND_MODE_MASK)
        TRY(add_coverage(builder, material));
    material->texture_count = queue->textures.count - material->first_texture;
    /* A host draws with one binding, and may add more behind, so it needs depth wherever there is colour. */
    if (material->variant.features & FEATURE_ANY_COVERAGE && !builder->frame->uses_host_target)
        add_fringe(queue, material);
    return HM_OK;
}

static hm_status add_items(builder *builder) {
    queue *queue = builder->queue;
    scene *scene = builder->frame->scene;
    queue->textures.count = queue->materials.count = queue->draws.count = 0;
    if (!ARRAY_RESERVE(queue->host, queue->materials, 2 * scene->items.count) || /* the map points into it */
        !ARRAY_RESERVE(queue->host, queue->draws, 2 * scene->items.count))
        return FAIL_MEMORY();
    queued_material *material = NULL;
    for (uint32_t i = 0; i < scene->items.count; i++) {
        if (!material || material->instance != scene->items.items[i].instance)
            TRY(find_material(builder, scene->items.items[i].instance, &material));
        for (queued_material *each = material; each <= material + material->has_fringe; each++) {
            each->item_count++;
            queue->draws.items[queue->draws.count++] =
                (queued_draw){0, i, (uint32_t)(each - queue->materials.items)};
        }
    }
    return HM_OK;
}

hm_status queue_gather(queue *queue, frame *frame, texture_cache *cache) {
    for (bool again = true; again;) {
        const texture_round round = {frame->cache_folder, frame->loading == HM_LOADING_BACKGROUND,
                                     .reloads = frame->reloads};
        builder builder = {queue, frame, cache, round, {.host = queue->host}};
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

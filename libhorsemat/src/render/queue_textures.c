#include "render/queue_textures.h"

#include <string.h>

/* No map is shrunk below this, so that small images share their textures. */
enum { MIN_TEXTURE_SIDE = 256 };

/* At this roughness and above, a reflection is too blurred to show the banding of an 8-bit normal map. */
#define MIN_MATTE_ROUGHNESS 0.3f
#define MAX_MIRROR_ROUGHNESS 0.03f

enum { ALPHA = 3 };

/* Describes what one property needs of its texture. */
typedef struct texture_use {
    const property *property;
    const setting *setting; /* NULL if the material binds no texture */
    texture_spec spec;      /* it has no layers if `setting` is NULL */
    gpu_sampler_desc sampler;
} texture_use;

/* Returns the largest size of this map that the image can resolve. This applies only to the built-in shaders,
   which are known to sample their maps at the mesh's own UVs. */
static uint32_t choose_limit(const texture_gatherer *gatherer, const queued_material *material,
                             const entry *entry, gpu_texture_kind kind) {
    uint32_t largest = gatherer->cache->largest_side;
    float repeats = fminf(fabsf(entry->transform.scale[0]), fabsf(entry->transform.scale[1]));
    if (gatherer->frame->pixels_per_uv == 0 || !material->variant.shader->is_builtin ||
        entry->filter == HM_FILTER_NEAREST || kind != GPU_TEXTURE_2D)
        return largest;
    uint32_t limit = MIN_TEXTURE_SIDE;
    while (limit < largest && (float)limit * repeats < gatherer->frame->pixels_per_uv)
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

static bool reads_textures(const frame *frame) {
    return !frame->is_warm_up || frame->loading == HM_LOADING_EAGER;
}

static texture_use describe_use(const texture_gatherer *gatherer, const queued_material *material,
                                const property *property) {
    texture_use use = {property, instance_setting(material->instance, property), .sampler.has_mips = true};
    texture_spec *spec = &use.spec;
    spec->kind = property->type == PROPERTY_TEXTURE_CUBE    ? GPU_TEXTURE_CUBE
                 : property->type == PROPERTY_TEXTURE_ARRAY ? GPU_TEXTURE_ARRAY
                                                            : GPU_TEXTURE_2D;
    if (!use.setting || !use.setting->layers.count) {
        use.setting = NULL;
        return use;
    }
    const entry *entry = &use.setting->entry;
    spec->layers = use.setting->layers.items + (spec->kind == GPU_TEXTURE_2D ? entry->layer : 0);
    spec->layer_count = spec->kind == GPU_TEXTURE_2D ? 1 : (uint32_t)use.setting->layers.count;
    spec->request.limit = choose_limit(gatherer, material, entry, spec->kind);
    spec->request.srgb = entry->srgb;
    spec->request.cutout = entry->srgb && !fields_has(entry->given, ENTRY_CHANNEL) &&
                           material->states.blend_mode != HM_BLEND_MODE_OPAQUE &&
                           material->states.blend_mode != HM_BLEND_MODE_PREMULTIPLIED;
    spec->is_persistent = gatherer->frame->pixels_per_uv == 0;
    if (material->variant.blend_mode != HM_BLEND_MODE_OPAQUE || !frame_is_lit(gatherer->frame))
        spec->opacity = opacity_spec_for_map(material->instance, use.setting);
    use.sampler = sampler_for(entry);
    return use;
}

/* Returns the single channel that a use reads, or -1 if it reads them all. */
static int channel_of(const texture_use *use) {
    const entry *entry = use->setting ? &use->setting->entry : NULL;
    return entry && (use->property->type == PROPERTY_FLOAT || fields_has(entry->given, ENTRY_CHANNEL))
               ? entry->channel
               : -1;
}

/* Returns whether two uses can share a texture and a sampler. A Texture2D property never shares, since the
   author's GLSL refers to its sampler by name. */
static bool may_share(const texture_use *a, const texture_use *b) {
    if (!a->setting || !b->setting || property_is_texture(a->property) || property_is_texture(b->property) ||
        (a->property->flags ^ b->property->flags) & PROPERTY_IS_NORMAL ||
        !texture_is_same(a->spec.layers[0], b->spec.layers[0]))
        return false;
    /* Alpha is linear and unweighted however the colour is decoded, so a sheen or specular map with data in
       alpha can share too. */
    const image_request *x = &a->spec.request, *y = &b->spec.request;
    bool decodes_alike =
        channel_of(a) == ALPHA || channel_of(b) == ALPHA || (x->srgb == y->srgb && x->cutout == y->cutout);
    return decodes_alike && opacity_spec_equals(&a->spec.opacity, &b->spec.opacity) &&
           memcmp(&a->sampler, &b->sampler, sizeof a->sampler) == 0;
}

/* Holds the uses of one material's textures, in property order. */
typedef struct material_uses {
    queued_material *material;
    const texture_use *items, *end;
} material_uses;

static bool shares_texture_of(const material_uses *uses, const texture_use *use, const texture_use *owner) {
    return variant_sampler_owner(&uses->material->variant, use->property) == owner->property;
}

/* Makes `use` share the texture of `owner`, if it is compatible with every use that shares that texture so
   far. Returns whether it did. */
static bool try_sharing(const material_uses *uses, const texture_use *use, const texture_use *owner) {
    const texture_use *texel_owner = use;
    for (const texture_use *each = owner; each != use; each++) {
        if (!shares_texture_of(uses, each, owner))
            continue;
        if (!may_share(each, use))
            return false;
        if (texel_owner == use && entry_has_same_uvs(&each->setting->entry, &use->setting->entry))
            texel_owner = each;
    }
    variant_share(&uses->material->variant, use->property, owner->property, texel_owner->property);
    return true;
}

static void share_textures(const material_uses *uses) {
    for (const texture_use *use = uses->items; use != uses->end; use++)
        for (const texture_use *owner = uses->items; owner != use; owner++)
            if (shares_texture_of(uses, owner, owner) && try_sharing(uses, use, owner))
                break;
}

/* Returns the queue's texture that a sampled property reads. */
static queued_texture *queued_texture_of(const queue *queue, const queued_material *material,
                                         const property *sampled) {
    const variant *variant = &material->variant;
    const property *owner = variant_sampler_owner(variant, sampled);
    size_t index = material->first_texture;
    for (const property *each = variant->shader->properties.items; each != owner; each++)
        index += variant_samples(variant, each) && variant_sampler_owner(variant, each) == each;
    return &queue->textures.items[index];
}

void queue_textures_mean(const queue *queue, const queued_material *material, const char *name, size_t count,
                         float *out) {
    const property *property = shader_find_property(material->variant.shader, name);
    if (!property || property->type != (count == 1 ? PROPERTY_FLOAT : PROPERTY_COLOR))
        return;
    const setting *setting = instance_setting(material->instance, property);
    memcpy(out, (setting ? &setting->entry.numbers : &property->default_value)->floats, count * sizeof *out);
    if (!setting || !variant_samples(&material->variant, property))
        return;
    const channel_stats *stats = texture_cache_stats(queued_texture_of(queue, material, property)->cached);
    const int channel = channel_of(&(texture_use){property, .setting = setting});
    for (size_t c = 0; stats && c < count; c++) {
        const float mean = stats[channel < 0 ? c : (size_t)channel].mean;
        out[c] *= setting->entry.invert ? 1 - mean : mean;
    }
}

/* Computes the minimum and the mean of a number, including its texture if it has one. The texture must have
   been requested. Returns false if it is not decoded yet. */
static bool measure_number(const texture_gatherer *gatherer, const material_uses *uses,
                           const property *number, float *minimum, float *mean) {
    const queued_material *material = uses->material;
    const setting *setting = instance_setting(material->instance, number);
    *minimum = *mean = (setting ? &setting->entry.numbers : &number->default_value)->floats[0];
    if (!setting || !variant_samples(&material->variant, number))
        return true;
    const channel_stats *stats =
        texture_cache_stats(queued_texture_of(gatherer->queue, uses->material, number)->cached);
    if (!stats)
        return false;
    stats += setting->entry.channel;
    *minimum *= setting->entry.invert ? 1 - stats->maximum : stats->minimum;
    *mean *= setting->entry.invert ? 1 - stats->mean : stats->mean;
    return true;
}

/* Chooses the precision of a normal map from the roughness that goes with it. Returns false if the roughness
   map is not decoded yet. Exact JPEG decoding takes three times as long, so small glossy areas do not trigger
   it. */
static bool choose_precision(const texture_gatherer *gatherer, const material_uses *uses,
                             const property *normal, image_request *request) {
    const shader *shader = uses->material->variant.shader;
    if (!shader->is_builtin)
        return true;
    const char *name = strcmp(normal->name, "clearcoat_normal") == 0 ? "clearcoat_roughness" : "roughness";
    const property *roughness = shader_find_property(shader, name);
    float minimum = 1, mean = 1;
    if (roughness && !measure_number(gatherer, uses, roughness, &minimum, &mean))
        return false;
    request->deep |= minimum < MIN_MATTE_ROUGHNESS || gatherer->frame->view == HM_VIEW_NORMAL;
    request->exact |= mean < MIN_MATTE_ROUGHNESS || minimum < MAX_MIRROR_ROUGHNESS;
    return true;
}

/* Computes the spec that satisfies every use which shares the texture of `owner`. Returns false if that
   depends on a texture that is not decoded yet. */
static bool merge_uses(const texture_gatherer *gatherer, const material_uses *uses, const texture_use *owner,
                       texture_spec *spec) {
    *spec = owner->spec;
    spec->keeps_pixels = uses->material->is_packable;
    image_request *request = &spec->request;
    for (const texture_use *each = owner; each != uses->end; each++) {
        if (!shares_texture_of(uses, each, owner))
            continue;
        request->limit = MAX(request->limit, each->spec.request.limit);
        if (channel_of(each) != ALPHA) {
            request->srgb = each->spec.request.srgb;
            request->cutout = each->spec.request.cutout;
        }
        if (each->property->flags & PROPERTY_IS_NORMAL &&
            !choose_precision(gatherer, uses, each->property, request))
            return false;
    }
    /* A reflection that needs exact normals would show the errors of compressed mips. */
    const gpu *gpu = gatherer->cache->gpu;
    if (gpu && !request->exact)
        spec->block_formats = request->srgb ? gpu->limits.srgb_block_formats : gpu->limits.block_formats;
    return true;
}

/* Returns a 1 x 1 texture that has the fallback value of each use which shares the texture of `owner`.
   Returns NULL when memory runs out. */
static texture *make_placeholder(const texture_gatherer *gatherer, const material_uses *uses,
                                 const texture_use *owner) {
    texture *const *fallbacks = gatherer->cache->fallbacks;
    texture *plain = fallbacks[fallback_for(owner->property)];
    uint8_t texel[4];
    memcpy(texel, plain->image.pixels, sizeof texel);
    for (const texture_use *each = owner + 1; each != uses->end; each++) {
        if (!shares_texture_of(uses, each, owner))
            continue;
        const uint8_t *own = fallbacks[fallback_for(each->property)]->image.pixels;
        for (int channel = 0; channel < ALPHA; channel++)
            if (channel_of(each) < 0 || channel_of(each) == channel)
                texel[channel] = own[channel];
    }
    if (memcmp(texel, plain->image.pixels, sizeof texel) == 0)
        return object_retain(plain);
    return texture_from_image(gatherer->queue->host, &(image){texel, 1, 1, 4, HM_SAMPLE_U8}, NULL);
}

static hm_status request_placeholder(texture_gatherer *gatherer, const material_uses *uses,
                                     const texture_use *owner, const texture_spec *real,
                                     cached_texture **out) {
    texture *placeholder = make_placeholder(gatherer, uses, owner), *faces[CUBE_FACES];
    if (!placeholder)
        return FAIL_MEMORY();
    for (size_t i = 0; i < CUBE_FACES; i++)
        faces[i] = placeholder;
    const texture_spec spec = {.layers = faces,
                               .layer_count = real->kind == GPU_TEXTURE_CUBE ? CUBE_FACES : 1,
                               .kind = real->kind,
                               .request = {.deep = real->request.deep, .exact = real->request.exact},
                               .keeps_pixels = real->keeps_pixels};
    hm_status status = texture_cache_request(gatherer->cache, &spec, &gatherer->round, out);
    object_release(placeholder);
    return status;
}

/* Requests the texture of a use that owns one, or a placeholder while that texture loads. If it depends on a
   texture that is not decoded yet, this sets *is_postponed, and leaves it and any later ones to the next
   round. */
static hm_status request_texture(texture_gatherer *gatherer, const material_uses *uses,
                                 const texture_use *owner, bool *is_postponed) {
    queued_texture *queued = queued_texture_of(gatherer->queue, uses->material, owner->property);
    *queued = (queued_texture){.sampler = owner->sampler};
    texture_spec spec;
    *is_postponed = *is_postponed || !merge_uses(gatherer, uses, owner, &spec);
    if (*is_postponed)
        return HM_OK;
    if (owner->setting && reads_textures(gatherer->frame)) {
        uses->material->is_packable &= !spec.layers[0]->native;
        TRY(texture_cache_request(gatherer->cache, &spec, &gatherer->round, &queued->cached));
    }
    return queued->cached ? HM_OK : request_placeholder(gatherer, uses, owner, &spec, &queued->cached);
}

/* The order of requests. A normal map waits for the roughness map, which decides its precision. Colour maps
   wait with it, so that the two slowest kinds of map are decoded side by side. */
enum { REQUEST_DATA, REQUEST_NORMALS, REQUEST_COLORS, REQUEST_STAGES };

static int request_stage(const material_uses *uses, const texture_use *owner) {
    if (owner->property->flags & PROPERTY_IS_NORMAL)
        return REQUEST_NORMALS;
    for (const texture_use *each = owner; each != uses->end; each++)
        if (shares_texture_of(uses, each, owner) && each->property->type != PROPERTY_COLOR)
            return REQUEST_DATA;
    return REQUEST_COLORS;
}

static hm_status request_textures(texture_gatherer *gatherer, const material_uses *uses) {
    bool is_postponed = false;
    for (int stage = 0; stage < REQUEST_STAGES; stage++)
        for (const texture_use *use = uses->items; use != uses->end; use++)
            if (shares_texture_of(uses, use, use) && request_stage(uses, use) == stage)
                TRY(request_texture(gatherer, uses, use, &is_postponed));
    return HM_OK;
}

static hm_status add_properties(texture_gatherer *gatherer, queued_material *material) {
    queue *queue = gatherer->queue;
    const shader *shader = material->variant.shader;
    gatherer->uses.count = 0;
    for (size_t i = 0; i < shader->properties.count; i++)
        if (variant_samples(&material->variant, &shader->properties.items[i]) &&
            !ARRAY_PUSH(queue->host, gatherer->uses,
                        describe_use(gatherer, material, &shader->properties.items[i])))
            return FAIL_MEMORY();
    if (gatherer->uses.count == 0)
        return HM_OK;
    const material_uses uses = {material, gatherer->uses.items, gatherer->uses.items + gatherer->uses.count};
    if (gatherer->cache->gpu) /* the CPU backend reads one texture for each property */
        share_textures(&uses);
    if (!ARRAY_RESERVE(queue->host, queue->textures, queue->textures.count + gatherer->uses.count))
        return FAIL_MEMORY();
    for (const texture_use *use = uses.items; use != uses.end; use++)
        queue->textures.count += shares_texture_of(&uses, use, use);
    return request_textures(gatherer, &uses);
}

/* Gives a masked material one coverage texture for each distinct UV mapping among its opacity sources. */
static hm_status add_coverage(texture_gatherer *gatherer, queued_material *material) {
    const texture_spec placeholder = {.layers = &gatherer->cache->fallbacks[FALLBACK_WHITE],
                                      .layer_count = 1};
    for (size_t i = 0; i < OPACITY_SOURCES; i++) {
        const setting *source = opacity_source(material->instance, i);
        if (!source)
            continue;
        texture_spec spec = {.layer_count = 1,
                             .request.limit =
                                 choose_limit(gatherer, material, &source->entry, GPU_TEXTURE_2D),
                             .is_persistent = gatherer->frame->pixels_per_uv == 0,
                             .opacity = opacity_spec_matching(material->instance, &source->entry),
                             .is_coverage = true};
        spec.layers = &spec.opacity.textures[i];
        size_t used = gatherer->queue->textures.count - material->first_texture;
        if (opacity_spec_first(&spec.opacity) != i || used >= gatherer->cache->material_textures)
            continue;
        material->variant.features |= COVERAGE_SOURCES[i].feature;
        material->is_packable = false;
        queued_texture queued = {.sampler = sampler_for(&source->entry)};
        if (reads_textures(gatherer->frame))
            TRY(texture_cache_request(gatherer->cache, &spec, &gatherer->round, &queued.cached));
        if (!queued.cached)
            TRY(texture_cache_request(gatherer->cache, &placeholder, &gatherer->round, &queued.cached));
        if (!ARRAY_PUSH(gatherer->queue->host, gatherer->queue->textures, queued))
            return FAIL_MEMORY();
    }
    return HM_OK;
}

hm_status queue_textures_add(texture_gatherer *gatherer, queued_material *material) {
    material->first_texture = gatherer->queue->textures.count;
    TRY(add_properties(gatherer, material));
    if (material->states.blend_mode == HM_BLEND_MODE_MASK)
        TRY(add_coverage(gatherer, material));
    material->texture_count = gatherer->queue->textures.count - material->first_texture;
    return HM_OK;
}

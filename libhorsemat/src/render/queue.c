#include "render/queue.h"

#include <stdlib.h>
#include <string.h>

/* No map is shrunk below this, so that small pictures share their textures. */
enum { LEAST_LIMIT = 256 };

typedef struct builder {
    queue *queue;
    frame *frame;
    texture_cache *cache;
    const plain_textures *plain;
    texture_round round;
    map materials; /* by instance */
} builder;

/* The longest side that the picture can show of this map. Only the built-in shaders are known to read their
   maps at the mesh's own UVs. */
static uint32_t choose_limit(const builder *builder, const queued_material *material, const entry *entry,
                             gpu_texture_kind kind) {
    uint32_t largest = builder->cache->gpu->limits.texture_side;
    float repeats = fminf(fabsf(entry->transform.scale[0]), fabsf(entry->transform.scale[1]));
    if (builder->frame->pixels_per_uv == 0 || !material->variant.shader->is_builtin ||
        entry->filter == FILTER_NEAREST || kind != GPU_TEXTURE_2D)
        return largest;
    uint32_t limit = LEAST_LIMIT;
    while (limit < largest && (float)limit * repeats < builder->frame->pixels_per_uv)
        limit *= 2;
    return MIN(limit, largest);
}

static hm_status add_texture(builder *builder, const queued_material *material, const property *property) {
    texture *plain[CUBE_FACES];
    for (size_t i = 0; i < CUBE_FACES; i++)
        plain[i] = builder->plain->items[property->plain];
    texture_need need = {.layers = plain, .layer_count = 1};
    if (property->type == PROPERTY_TEXTURE_CUBE)
        need = (texture_need){.layers = plain, .layer_count = CUBE_FACES, .kind = GPU_TEXTURE_CUBE};
    if (property->type == PROPERTY_TEXTURE_ARRAY)
        need.kind = GPU_TEXTURE_ARRAY;

    queued_texture queued = {.sampler.has_mips = true};
    const setting *setting = instance_setting(material->instance, property);
    if (setting && !builder->frame->is_rehearsal) {
        const entry *entry = &setting->entry;
        need.layers = setting->layers.items + (need.kind == GPU_TEXTURE_2D ? entry->layer : 0);
        need.layer_count = need.kind == GPU_TEXTURE_2D ? 1 : (uint32_t)setting->layers.count;
        need.request.limit = choose_limit(builder, material, entry, need.kind);
        need.request.srgb = entry->srgb;
        need.request.cutout = entry->srgb && !fields_has(entry->given, ENTRY_CHANNEL) &&
                              material->states.blend_mode != BLEND_OPAQUE &&
                              material->states.blend_mode != BLEND_PREMULTIPLIED;
        queued.sampler = (gpu_sampler_desc){
            {entry->wrap[0], entry->wrap[1]}, entry->filter, true, .anisotropy = (uint32_t)entry->anisotropy};
    }
    TRY(texture_cache_ask(builder->cache, &need, &builder->round, &queued.cached));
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
        material->states.blend_mode = BLEND_OPAQUE;
        material->states.depth_write = true;
    }
    material->variant =
        (variant){shader, instance_keywords(instance), material->states.blend_mode, builder->frame->view, 0};
    material->is_glass = variant_has_layer(&material->variant, LAYER_TRANSMISSION);
    for (size_t i = 0; i < shader->properties.count; i++)
        if (variant_samples(&material->variant, &shader->properties.items[i]))
            TRY(add_texture(builder, material, &shader->properties.items[i]));
    material->texture_count = queue->textures.count - material->first_texture;
    return HM_OK;
}

/* From the top: the render queue; whether it is blended; then its distance, farthest first, if so, and its
   material if not. */
static uint64_t sort_key(const builder *builder, scene_item *item, const queued_material *material) {
    uint64_t key = (uint64_t)material->states.render_queue << 33;
    if (!states_is_blended(material->states.blend_mode))
        return key | (uint64_t)(material - builder->queue->materials.items);
    vec3 center;
    glm_aabb_center(item->mesh->bounds, center);
    glm_mat4_mulv3(item->transform, center, 1, center);
    float distance = glm_vec3_distance(center, builder->frame->camera.position);
    uint32_t bits; /* positive floats sort as their bits do */
    memcpy(&bits, &distance, sizeof bits);
    return key | UINT64_C(1) << 32 | ~bits;
}

static hm_status add_item(builder *builder, scene_item *item) {
    queue *queue = builder->queue;
    queued_draw draw = {.item = item};
    TRY(find_material(builder, item->instance, &draw.material));
    draw.key = sort_key(builder, item, draw.material);
    draw.cull_mode = draw.material->states.cull_mode;
    if (draw.cull_mode == CULL_NONE && states_is_blended(draw.material->states.blend_mode)) {
        draw.cull_mode = CULL_FRONT; /* its far side first */
        if (!ARRAY_PUSH(queue->host, queue->draws, draw))
            return FAIL_MEMORY();
        draw.cull_mode = CULL_BACK;
    }
    return ARRAY_PUSH(queue->host, queue->draws, draw) ? HM_OK : FAIL_MEMORY();
}

static hm_status add_items(builder *builder) {
    queue *queue = builder->queue;
    scene *scene = builder->frame->scene;
    queue->textures.count = queue->materials.count = queue->draws.count = 0;
    if (!ARRAY_RESERVE(queue->host, queue->materials, scene->items.count)) /* draws point into it */
        return FAIL_MEMORY();
    for (size_t i = 0; i < scene->items.count; i++)
        TRY(add_item(builder, &scene->items.items[i]));
    return HM_OK;
}

static int compare_draws(const void *a, const void *b) {
    const queued_draw *x = a, *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    if (x->item != y->item)
        return x->item < y->item ? -1 : 1;
    return (int)y->cull_mode - (int)x->cull_mode;
}

hm_status queue_build(queue *queue, frame *frame, texture_cache *cache, const plain_textures *plain) {
    queue->host = cache->gpu->host;
    for (bool again = true; again;) {
        builder builder = {
            queue, frame, cache, plain, .round = {frame->cache_folder}, .materials = {.host = queue->host}};
        hm_status status = add_items(&builder);
        map_free(&builder.materials);
        TRY(texture_cache_settle(cache, &builder.round, status, &frame->stats.textures_loaded, &again));
    }
    if (queue->draws.count)
        qsort(queue->draws.items, queue->draws.count, sizeof(queued_draw), compare_draws);
    return HM_OK;
}

void queue_free(queue *queue) {
    host_free(queue->host, queue->textures.items);
    host_free(queue->host, queue->materials.items);
    host_free(queue->host, queue->draws.items);
}

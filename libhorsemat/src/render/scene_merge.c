/* Merges small meshes that share a material. */
#include "core/map.h"
#include "render/scene.h"
#include "shader/batch.h"
#include "trace/occlusion.h"

enum { MAX_SMALL_MESH = 4096, MAX_MERGED_MESH = 1 << 20 }; /* in vertices */

/* Returns whether an item may be merged with others. Blended draws must stay separate to be sorted, and some
   shaders need each object's own transform. */
static bool may_merge(const scene_item *item) {
    instance_sync(item->instance);
    const variant variant = {.shader = instance_shader(item->instance),
                             .keywords = instance_keywords(item->instance)};
    return item->mesh->vertices.count <= MAX_SMALL_MESH && batch_ignores_object(&variant) &&
           !states_is_blended(instance_states(item->instance).blend_mode);
}

/* Appends an item's baked occlusion, so that it looks the same as it did unmerged. Call this before its
   vertices are appended. */
static hm_status append_occlusion(mesh *merged, const scene_item *item) {
    TRY(occlusion_bake(item->mesh, NULL));
    merged->is_baked = true;
    merged->occlusion_gaps.back_faces |= item->mesh->occlusion_gaps.back_faces;
    merged->occlusion_gaps.other_parts |= item->mesh->occlusion_gaps.other_parts || merged->vertices.count;
    merged->occlusion_gaps.everything |= item->mesh->occlusion_gaps.everything;
    if (!item->mesh->occlusion.count && !merged->occlusion.count)
        return HM_OK;
    if (!ARRAY_RESERVE(merged->base.host, merged->occlusion,
                       merged->vertices.count + item->mesh->vertices.count))
        return FAIL_MEMORY();
    while (merged->occlusion.count < merged->vertices.count)
        merged->occlusion.items[merged->occlusion.count++] = (vertex_occlusion){0};
    for (size_t i = 0; i < item->mesh->vertices.count; i++)
        merged->occlusion.items[merged->occlusion.count++] =
            mesh_occlusion_at(item->mesh, i, item->object.world_from_object);
    return HM_OK;
}

static hm_status append(mesh *merged, scene_item item) {
    TRY(append_occlusion(merged, &item));
    const mesh *mesh = item.mesh;
    const uint32_t first = (uint32_t)merged->vertices.count;
    if (!ARRAY_RESERVE(merged->base.host, merged->vertices, first + mesh->vertices.count) ||
        !ARRAY_RESERVE(merged->base.host, merged->indices, merged->indices.count + mesh->indices.count))
        return FAIL_MEMORY();
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        vertex moved = mesh->vertices.items[i];
        vec3 normal = {0};
        for (size_t c = 0; c < 3; c++)
            glm_vec3_muladds(item.object.normal_matrix[c], moved.normal[c], normal);
        glm_vec3_normalize_to(normal, moved.normal);
        glm_mat4_mulv3(item.object.world_from_object, moved.position, 1, moved.position);
        glm_mat4_mulv3(item.object.world_from_object, moved.tangent, 0, moved.tangent);
        glm_vec3_normalize(moved.tangent);
        moved.tangent[3] *= item.is_mirrored ? -1 : 1;
        merged->vertices.items[merged->vertices.count++] = moved;
    }
    for (size_t i = 0; i < mesh->indices.count; i++)
        merged->indices.items[merged->indices.count++] =
            first + mesh->indices.items[item.is_mirrored ? i + 2 - 2 * (i % 3) : i];
    return HM_OK;
}

/* Adds an item to the merged scene. `open` maps each instance to its merged mesh that still has room. */
static hm_status merge_item(const scene_item *item, map *open, scene *into) {
    if (!may_merge(item))
        return scene_add(into, item->mesh, item->instance, item->object.world_from_object[0]);
    mesh *merged = map_get(open, (uintptr_t)item->instance);
    if (!merged || merged->vertices.count > MAX_MERGED_MESH) {
        merged = mesh_create(into->base.host);
        hm_status status = merged ? scene_add(into, merged, item->instance, NULL) : FAIL_MEMORY();
        object_release(merged);
        TRY(status);
        if (!map_put(open, (uintptr_t)item->instance, merged))
            return FAIL_MEMORY();
    }
    return append(merged, *item);
}

hm_status scene_merge(const scene *from, scene *into) {
    map open = {.host = into->base.host};
    hm_status status = HM_OK;
    for (size_t i = 0; status == HM_OK && i < from->items.count; i++)
        status = merge_item(&from->items.items[i], &open, into);
    map_free(&open);
    for (size_t i = 0; status == HM_OK && i < into->items.count; i++) {
        if (!into->items.items[i].mesh->hash) { /* only the newly merged meshes have no hash yet */
            mesh_measure(into->items.items[i].mesh);
            status = scene_move(into, i, NULL);
        }
    }
    return status;
}

#include "render/scene.h"

void scene_clear(scene *scene) {
    for (; scene->items.count; scene->items.count--) {
        object_release(scene->items.items[scene->items.count - 1].mesh);
        object_release(scene->items.items[scene->items.count - 1].instance);
    }
    glm_aabb_invalidate(scene->bounds);
}

static void finalize(void *self) {
    scene *scene = self;
    scene_clear(scene);
    host_free(scene->base.host, scene->items.items);
}

scene *scene_create(const host *host) {
    scene *scene = object_create(host, sizeof *scene, finalize);
    if (scene)
        glm_aabb_invalidate(scene->bounds);
    return scene;
}

static hm_status push(scene *scene, const scene_item *item) {
    if (!ARRAY_PUSH(scene->base.host, scene->items, *item))
        return FAIL_MEMORY();
    object_retain(item->mesh);
    object_retain(item->instance);
    return HM_OK;
}

scene *scene_copy(const scene *scene) {
    struct scene *copy = scene_create(scene->base.host);
    if (!copy)
        return NULL;
    for (size_t i = 0; i < scene->items.count; i++) {
        if (push(copy, &scene->items.items[i]) != HM_OK) {
            object_release(copy);
            return NULL;
        }
    }
    for (size_t i = 0; i < 2; i++)
        glm_vec3_copy((float *)scene->bounds[i], copy->bounds[i]);
    return copy;
}

/* Packs an object's matrices. The normal matrix is made of cofactors, which are the inverse transpose up to
   scale, and exist even for a flattened object. */
static void pack_object(mat4 transform, object_block *block) {
    *block = (object_block){0};
    glm_mat4_copy(transform, block->world_from_object);
    float largest = FLT_MIN;
    for (size_t i = 0; i < 3; i++) {
        glm_vec3_cross(transform[(i + 1) % 3], transform[(i + 2) % 3], block->normal_matrix[i]);
        largest = fmaxf(largest, glm_vec3_norm(block->normal_matrix[i]));
    }
    float sign = glm_vec3_dot(transform[0], block->normal_matrix[0]) < 0 ? -1 : 1;
    for (size_t i = 0; i < 3; i++)
        glm_vec3_scale(block->normal_matrix[i], sign / largest, block->normal_matrix[i]);
    block->normal_matrix[0][3] = sign;
}

hm_status scene_place(scene_item *item, const float *transform) {
    mat4 matrix = GLM_MAT4_IDENTITY_INIT;
    for (size_t i = 0; transform && i < 16; i++) {
        if (!isfinite(transform[i]))
            return FAIL(HM_ERROR_INVALID_ARGUMENT, "the transform is not finite");
        if (i % 4 == 3 && fabsf(transform[i] - matrix[i / 4][3]) > 1e-4f)
            return FAIL(
                HM_ERROR_INVALID_ARGUMENT,
                "the transform's last row must be 0, 0, 0, 1; the translation goes in the last column");
        matrix[i / 4][i % 4] = transform[i];
    }
    pack_object(matrix, &item->object);
    item->is_mirrored = item->object.normal_matrix[0][3] < 0;
    vec3 bounds[2], point[2] = {{0}};
    glm_aabb_transform(item->mesh ? item->mesh->bounds : point, matrix, bounds);
    glm_aabb_center(bounds, item->center);
    glm_vec3_sub(bounds[1], item->center, item->half);
    return HM_OK;
}

static void extend_bounds(scene *scene, scene_item *item) {
    vec3 bounds[2];
    glm_vec3_sub(item->center, item->half, bounds[0]);
    glm_vec3_add(item->center, item->half, bounds[1]);
    glm_aabb_merge(scene->bounds, bounds, scene->bounds);
}

hm_status scene_add_backdrop(scene *scene, mesh *mesh, instance *instance) {
    scene_item item = {mesh, instance, .is_backdrop = true};
    TRY(scene_place(&item, NULL));
    return push(scene, &item);
}

/* Returns the UV set of an instance's first normal map, or 0 if it has none. */
static uint32_t normal_map_uv_set(instance *instance) {
    instance_sync(instance);
    const shader *shader = instance_shader(instance);
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *property = &shader->properties.items[i];
        const setting *map =
            property->flags & PROPERTY_IS_NORMAL ? instance_setting(instance, property) : NULL;
        if (map && map->layers.count)
            return (uint32_t)map->entry.uv_set;
    }
    return 0;
}

hm_status scene_add(scene *scene, mesh *mesh, instance *instance, const float *transform) {
    scene_item item = {.mesh = mesh, .instance = instance};
    if (mesh->needs_uv1_tangents)
        TRY(mesh_for_normal_map(mesh, normal_map_uv_set(instance), &item.mesh));
    TRY(scene_place(&item, transform));
    TRY(push(scene, &item));
    extend_bounds(scene, &item);
    return HM_OK;
}

hm_status scene_move(scene *scene, size_t index, const float *transform) {
    if (index >= scene->items.count)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the scene has %zu items", scene->items.count);
    scene->are_bounds_stale = true;
    return scene_place(&scene->items.items[index], transform);
}

void scene_update_bounds(scene *scene) {
    if (!scene->are_bounds_stale)
        return;
    glm_aabb_invalidate(scene->bounds);
    for (size_t i = 0; i < scene->items.count; i++)
        extend_bounds(scene, &scene->items.items[i]);
    scene->are_bounds_stale = false;
}

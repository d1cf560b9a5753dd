#include "render/scene.h"

static void finish(void *self) {
    scene *scene = self;
    for (size_t i = 0; i < scene->items.count; i++) {
        object_release(scene->items.items[i].mesh);
        object_release(scene->items.items[i].instance);
    }
    host_free(scene->base.host, scene->items.items);
}

scene *scene_create(const host *host) {
    scene *scene = object_create(host, sizeof *scene, finish);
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
    for (size_t i = 0; copy && i < scene->items.count; i++) {
        if (push(copy, &scene->items.items[i]) != HM_OK) {
            object_release(copy);
            return NULL;
        }
    }
    for (size_t i = 0; copy && i < 2; i++)
        glm_vec3_copy((float *)scene->bounds[i], copy->bounds[i]);
    return copy;
}

hm_status scene_add_backdrop(scene *scene, mesh *mesh, instance *instance) {
    return push(scene, &(scene_item){mesh, instance, GLM_MAT4_IDENTITY_INIT, true});
}

hm_status scene_add(scene *scene, mesh *mesh, instance *instance, const float *transform) {
    scene_item item = {mesh, instance, GLM_MAT4_IDENTITY_INIT, false};
    for (size_t i = 0; transform && i < 16; i++) {
        if (!isfinite(transform[i]))
            return FAIL(HM_ERROR_INVALID_ARGUMENT, "the transform is not finite");
        if (i % 4 == 3 && fabsf(transform[i] - item.transform[i / 4][3]) > 1e-4f)
            return FAIL(
                HM_ERROR_INVALID_ARGUMENT,
                "the transform's last row must be 0, 0, 0, 1; the translation goes in the last column");
        item.transform[i / 4][i % 4] = transform[i];
    }
    TRY(push(scene, &item));
    vec3 bounds[2];
    glm_aabb_transform(mesh->bounds, item.transform, bounds);
    glm_aabb_merge(scene->bounds, bounds, scene->bounds);
    return HM_OK;
}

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

hm_status scene_add(scene *scene, mesh *mesh, instance *instance, const float *transform) {
    scene_item item = {mesh, instance, GLM_MAT4_IDENTITY_INIT};
    for (size_t i = 0; transform && i < 16; i++) {
        if (!isfinite(transform[i]))
            return FAIL(HM_ERROR_INVALID_ARGUMENT, "the transform is not finite");
        if (i % 4 == 3 && fabsf(transform[i] - item.transform[i / 4][3]) > 1e-4f)
            return FAIL(
                HM_ERROR_INVALID_ARGUMENT,
                "the transform's last row must be 0, 0, 0, 1; the translation goes in the last column");
        item.transform[i / 4][i % 4] = transform[i];
    }
    if (!ARRAY_PUSH(scene->base.host, scene->items, item))
        return FAIL_MEMORY();
    object_retain(mesh);
    object_retain(instance);
    vec3 bounds[2];
    glm_aabb_transform(mesh->bounds, item.transform, bounds);
    glm_aabb_merge(scene->bounds, bounds, scene->bounds);
    return HM_OK;
}

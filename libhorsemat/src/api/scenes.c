/* Implements meshes, environments and scenes. Meshes and environments are slow to build, so they are built
   without the lock. */
#include "api/api.h"

hm_status hm_mesh_create(hm_context *context, const hm_mesh_desc *given, hm_mesh *out) {
    hm_mesh_desc desc;
    mesh *mesh;
    REQUIRE(context);
    REQUIRE(out);
    TRY(READ_STRUCT(given, &desc));
    TRY(api_check_reserved(desc.reserved));
    if (desc.positions)
        TRY(mesh_from_arrays(&context->host, &desc, &mesh));
    else if ((unsigned)desc.shape < SHAPE_COUNT)
        TRY(shape_create(&context->host, desc.shape, 1, &mesh));
    else
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "there is no shape %d", (int)desc.shape);
    return LOCKED(context, api_add(context, HANDLE_MESH, mesh, &out->id));
}

hm_status api_find_mesh(hm_context *context, hm_mesh handle, hm_shape shape, const image *target,
                        mesh **out) {
    if (!handle.id)
        return preview_shape(&context->preview, shape, target, out);
    GET(mesh, mesh, HANDLE_MESH, handle);
    *out = mesh;
    return HM_OK;
}

hm_status hm_mesh_destroy(hm_context *context, hm_mesh mesh) {
    return api_destroy(context, HANDLE_MESH, mesh.id);
}

/* Stores the environment's source texture. A NULL `source` means that memory ran out, and then the
   environment is released. */
static hm_status keep_source(environment *environment, texture *source) {
    environment->source = source;
    if (!source)
        object_release(environment);
    return source ? HM_OK : FAIL_MEMORY();
}

static hm_status make_environment(const host *host, const hm_environment_desc *desc, environment **out) {
    if (desc->path) {
        TRY(environment_from_file(host, desc->path, desc->cache_folder, out));
        return keep_source(*out, texture_from_file(host, desc->path, NULL));
    }
    if (desc->image) {
        image panorama;
        TRY(api_read_image(desc->image, &panorama));
        TRY(environment_from_image(host, &panorama, desc->cache_folder, out));
        return keep_source(*out, texture_from_image(host, &panorama, NULL));
    }
    TRY(api_check_numbers("an environment's colour", desc->color, 3, 0));
    return environment_from_color(host, desc->color, out);
}

hm_status hm_environment_create(hm_context *context, const hm_environment_desc *given, hm_environment *out) {
    hm_environment_desc desc;
    environment *environment;
    REQUIRE(context);
    REQUIRE(out);
    TRY(READ_STRUCT(given, &desc));
    TRY(api_check_reserved(desc.reserved));
    TRY(make_environment(&context->host, &desc, &environment));
    return LOCKED(context, api_add(context, HANDLE_ENVIRONMENT, environment, &out->id));
}

hm_status hm_environment_destroy(hm_context *context, hm_environment environment) {
    return api_destroy(context, HANDLE_ENVIRONMENT, environment.id);
}

hm_status hm_scene_create(hm_context *context, hm_scene *scene) {
    REQUIRE(scene);
    return LOCKED(context, api_add(context, HANDLE_SCENE, scene_create(&context->host), &scene->id));
}

static hm_status add(hm_context *context, hm_scene handle, hm_mesh shape, hm_instance material,
                     const float *transform) {
    GET(scene, scene, HANDLE_SCENE, handle);
    GET(mesh, mesh, HANDLE_MESH, shape);
    GET(instance, instance, HANDLE_INSTANCE, material);
    return scene_add(scene, mesh, instance, transform);
}

hm_status hm_scene_add(hm_context *context, hm_scene scene, hm_mesh mesh, hm_instance instance,
                       const float *transform) {
    return LOCKED(context, add(context, scene, mesh, instance, transform));
}

static hm_status move(hm_context *context, hm_scene handle, size_t index, const float *transform) {
    GET(scene, scene, HANDLE_SCENE, handle);
    return scene_move(scene, index, transform);
}

hm_status hm_scene_move(hm_context *context, hm_scene scene, size_t index, const float *transform) {
    return LOCKED(context, move(context, scene, index, transform));
}

static hm_status count_items(hm_context *context, hm_scene handle, size_t *count) {
    GET(const scene, scene, HANDLE_SCENE, handle);
    REQUIRE(count);
    *count = scene->items.count;
    return HM_OK;
}

hm_status hm_scene_count(hm_context *context, hm_scene scene, size_t *count) {
    return LOCKED(context, count_items(context, scene, count));
}

static hm_status clear(hm_context *context, hm_scene handle) {
    GET(scene, scene, HANDLE_SCENE, handle);
    scene_clear(scene);
    return HM_OK;
}

hm_status hm_scene_clear(hm_context *context, hm_scene scene) {
    return LOCKED(context, clear(context, scene));
}

static hm_status merge(hm_context *context, hm_scene handle, hm_scene *out) {
    GET(const scene, from, HANDLE_SCENE, handle);
    REQUIRE(out);
    scene *merged = scene_create(&context->host);
    hm_status status = merged ? scene_merge(from, merged) : FAIL_MEMORY();
    if (status == HM_OK)
        return api_add(context, HANDLE_SCENE, merged, &out->id);
    object_release(merged);
    return status;
}

hm_status hm_scene_merge(hm_context *context, hm_scene scene, hm_scene *merged) {
    return LOCKED(context, merge(context, scene, merged));
}

hm_status hm_scene_destroy(hm_context *context, hm_scene scene) {
    return api_destroy(context, HANDLE_SCENE, scene.id);
}

#include "api/loading.h"

#include "core/path.h"
#include "shader/builtin.h"

hm_status loading_begin(loading *loading, hm_context *context, const hm_load_desc *given,
                        const char *unnamed) {
    hm_load_desc *desc = &loading->desc;
    report *shared;
    TRY(READ_STRUCT(given, desc));
    TRY(api_check_reserved(desc->reserved));
    TRY(api_get_report(context, desc->report, &shared));
    if (!desc->path && desc->text)
        desc->path = unnamed;
    REQUIRE(desc->path);
    for (uint32_t i = 0; i < desc->include_path_count; i++)
        REQUIRE(desc->include_paths && desc->include_paths[i]);
    boundary *limit = pool_get(&context->handles, HANDLE_BOUNDARY, desc->boundary.id);
    if (desc->boundary.id && !limit)
        return FAIL_HANDLE(HANDLE_BOUNDARY, desc->boundary.id);

    loader *loader = &loading->loader;
    loader_init(loader, &context->assets, desc, limit, shared);
    if (desc->text || builtin_is_shader(desc->path) ||
        boundary_check(limit, desc->path, path_name(desc->path), (place){.file = desc->path},
                       &loader->report))
        return HM_OK;
    return loading_end(loading, NULL);
}

hm_status loading_end(loading *loading, void *loaded) {
    hm_status status = loader_end_item(&loading->loader);
    loader_free(&loading->loader);
    if (status != HM_OK)
        object_release(loaded);
    return status;
}

hm_status loading_unlock(loading *loading, hm_context *context) {
    loader *loader = &loading->loader;
    assets_init(&loading->assets, &context->host);
    assets_share_shaders(&loading->assets, &context->assets);
    bool has_names = assets_retain_named_textures(&loading->assets, &context->assets);
    report_init(&loading->report, &context->host);
    loader->assets = &loading->assets;
    loader->shared = loader->shared ? &loading->report : NULL;
    object_retain(loader->boundary);
    os_monitor_leave(context->lock);
    return has_names ? HM_OK : FAIL_MEMORY();
}

hm_status loading_lock(loading *loading, hm_context *context) {
    os_monitor_enter(context->lock);
    object_release(loading->loader.boundary);
    assets_share_shaders(&context->assets, &loading->assets);
    assets_release_named_textures(&loading->assets);
    assets_free(&loading->assets);
    const report *shared = api_merge_report(context, loading->desc.report, &loading->report);
    report_free(&loading->report);
    return shared && shared->arena.failed ? FAIL_MEMORY() : HM_OK;
}

static hm_status create_boundary(hm_context *context, const char *const *paths, size_t count,
                                 hm_boundary *out) {
    REQUIRE(out);
    for (size_t i = 0; i < count; i++)
        REQUIRE(paths && paths[i]);
    return api_add(context, HANDLE_BOUNDARY, boundary_create(&context->host, paths, count), &out->id);
}

hm_status hm_boundary_create(hm_context *context, const char *const *paths, size_t count,
                             hm_boundary *boundary) {
    return LOCKED(context, create_boundary(context, paths, count, boundary));
}

hm_status hm_boundary_destroy(hm_context *context, hm_boundary boundary) {
    return api_destroy(context, HANDLE_BOUNDARY, boundary.id);
}

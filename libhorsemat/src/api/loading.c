#include "api/loading.h"

#include "core/path.h"

hm_status loading_begin(loading *loading, hm_context *context, const hm_load_desc *given,
                        const char *unnamed) {
    hm_load_desc *desc = &loading->desc;
    report *shared;
    TRY(api_read_struct(given, desc, sizeof *desc));
    TRY(api_get_report(context, desc->report, &shared));
    if (!desc->path && desc->text)
        desc->path = unnamed;
    REQUIRE(desc->path);
    for (uint32_t i = 0; i < desc->include_path_count; i++)
        REQUIRE(desc->include_paths && desc->include_paths[i]);

    arena arena = {.host = &context->host};
    bool is_folder = os_stat(desc->path).kind == OS_FOLDER;
    loader_init(&loading->loader, &context->assets, desc,
                is_folder ? desc->path : path_folder(&arena, desc->path), shared);
    loading->loader.lasting.failed |= arena.failed;
    arena_free(&arena);
    return HM_OK;
}

hm_status loading_end(loading *loading, void *loaded) {
    hm_status status = loader_end_item(&loading->loader);
    loader_free(&loading->loader);
    if (status != HM_OK)
        object_release(loaded);
    return status;
}

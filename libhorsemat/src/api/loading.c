#include "api/loading.h"

hm_status loading_begin(loading *loading, hm_context *context, const hm_load_desc *given,
                        const char *unnamed) {
    hm_load_desc *desc = &loading->desc;
    report *shared;
    TRY(READ_STRUCT(given, desc));
    TRY(api_check_unused(desc->reserved));
    TRY(api_get_report(context, desc->report, &shared));
    if (!desc->path && desc->text)
        desc->path = unnamed;
    REQUIRE(desc->path);
    for (uint32_t i = 0; i < desc->include_path_count; i++)
        REQUIRE(desc->include_paths && desc->include_paths[i]);

    loader_init(&loading->loader, &context->assets, desc, shared);
    return HM_OK;
}

hm_status loading_end(loading *loading, void *loaded) {
    hm_status status = loader_end_item(&loading->loader);
    loader_free(&loading->loader);
    if (status != HM_OK)
        object_release(loaded);
    return status;
}

/* Implements textures. */
#include "api/api.h"
#include "core/files.h"

static int count_sources(const hm_texture_desc *desc) {
    const bool is_given[] = {desc->path, desc->image, desc->native, desc->file};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(is_given); i++)
        if (is_given[i])
            count++;
    return count;
}

static hm_status create_texture(hm_context *context, const hm_texture_desc *given, hm_texture *out) {
    hm_texture_desc desc;
    image image;
    REQUIRE(out);
    TRY(READ_STRUCT(given, &desc));
    if (count_sources(&desc) != 1)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a texture needs exactly one of path, image, native and file");
    if (desc.path && files_stat(&context->host, desc.path).kind != OS_FILE)
        return FAIL(HM_ERROR_NOT_FOUND, "cannot find the texture \"%s\"", desc.path);
    if (desc.file && desc.file_size > IMAGE_MAX_FILE_SIZE)
        return FAIL(HM_ERROR_LIMIT, "the texture's file is larger than the limit of %zu MB",
                    IMAGE_MAX_FILE_SIZE >> 20);
    if (desc.image)
        TRY(api_read_image(desc.image, &image));
    texture *texture = desc.path    ? texture_from_file(&context->host, desc.path, desc.name)
                       : desc.image ? texture_from_image(&context->host, &image, desc.name)
                       : desc.file  ? texture_from_bytes(&context->host, desc.file, desc.file_size, desc.name)
                                    : texture_from_native(&context->host, desc.native, desc.name);
    TRY(api_add(context, HANDLE_TEXTURE, texture, &out->id));
    texture->handle_count = 1;
    hm_status status = desc.name ? assets_name_texture(&context->assets, texture) : HM_OK;
    if (status != HM_OK)
        pool_remove(&context->handles, out->id);
    return status;
}

hm_status hm_texture_create(hm_context *context, const hm_texture_desc *desc, hm_texture *texture) {
    return LOCKED(context, create_texture(context, desc, texture));
}

hm_status hm_texture_destroy(hm_context *context, hm_texture texture) {
    return api_destroy(context, HANDLE_TEXTURE, texture.id);
}

/* Implements images and textures. Decoding and encoding need no lock. */
#include "api/api.h"
#include "core/files.h"
#include "core/path.h"

hm_status api_read_image(const hm_image *given, image *out) {
    hm_image image;
    TRY(READ_STRUCT(given, &image));
    REQUIRE(image.pixels);
    if (image.channels > 4 || (unsigned)image.type > HM_SAMPLE_F32)
        return FAIL(HM_ERROR_INVALID_ARGUMENT,
                    "an image has 1 to 4 channels, and one of the HM_SAMPLE types");
    *out = (struct image){image.pixels, image.width, image.height, image.channels ? image.channels : 4,
                          image.type};
    return image_check_size(image.width, image.height);
}

hm_status api_return_image(hm_context *context, const image *decoded, hm_image *out, hm_blob *storage) {
    buffer pixels = buffer_adopt(&context->host, decoded->pixels, image_size(decoded));
    hm_image known = {0, pixels.data, decoded->width, decoded->height, decoded->channels, decoded->type};
    return LOCKED(context, api_add_blob(context, WRITE_STRUCT(out, &known), &pixels, storage));
}

hm_status hm_image_load(hm_context *context, const char *path, hm_image *out, hm_blob *storage) {
    REQUIRE(context);
    REQUIRE(path);
    REQUIRE(out);
    image decoded;
    hm_status status = image_load(&context->host, path, (image_request){.as_is = true}, &decoded);
    if (status != HM_OK)
        return FAIL(status, "%s: %s", path, status_message());
    return api_return_image(context, &decoded, out, storage);
}

hm_status hm_image_decode(hm_context *context, const void *file, size_t size, hm_image *out,
                          hm_blob *storage) {
    REQUIRE(context);
    REQUIRE(file);
    REQUIRE(out);
    image decoded;
    TRY(image_decode(&context->host, file, size, (image_request){.as_is = true}, &decoded));
    return api_return_image(context, &decoded, out, storage);
}

hm_status hm_image_shrink(hm_context *context, const hm_shrink_desc *given, hm_image *out, hm_blob *storage) {
    hm_shrink_desc desc;
    image source;
    REQUIRE(context);
    REQUIRE(out);
    TRY(READ_STRUCT(given, &desc));
    TRY(api_check_unused(desc.reserved));
    TRY(api_read_image(desc.source, &source));
    if ((unsigned)desc.type > HM_SAMPLE_F32 || (unsigned)desc.role > HM_IMAGE_ROLE_NORMAL)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "there is no such sample type or role");
    if (desc.width > source.width || desc.height > source.height)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "an image of %u x %u cannot shrink to %u x %u", source.width,
                    source.height, desc.width, desc.height);
    const image_request request = {.srgb = desc.role == HM_IMAGE_ROLE_COLOR,
                                   .normal = desc.role == HM_IMAGE_ROLE_NORMAL,
                                   .cutout = desc.alpha_is_coverage};
    image shrunk = {.width = desc.width ? desc.width : source.width,
                    .height = desc.height ? desc.height : source.height,
                    .type = desc.type};
    TRY(image_shrink_for_file(&context->host, &source, request, &shrunk));
    return api_return_image(context, &shrunk, out, storage);
}

static hm_status encode(const hm_image *given, buffer *file) {
    image image;
    TRY(api_read_image(given, &image));
    return image_encode(&image, file);
}

hm_status hm_image_encode(hm_context *context, const hm_image *image, hm_blob *out) {
    REQUIRE(context);
    buffer file = {.host = &context->host};
    hm_status status = encode(image, &file);
    return LOCKED(context, api_add_blob(context, status, &file, out));
}

hm_status hm_image_save(hm_context *context, const hm_image *image, const char *path) {
    REQUIRE(context);
    REQUIRE(path);
    buffer file = {.host = &context->host};
    hm_status status = encode(image, &file);
    const char *suffix = status == HM_OK && image->type == HM_SAMPLE_F32 ? ".exr" : ".png";
    if (status == HM_OK && !path_has_suffix(path, suffix))
        status = FAIL(HM_ERROR_UNSUPPORTED, "this image is saved as %s, not as %s", suffix, path);
    if (status == HM_OK && (status = os_replace_file(&context->host, path, file.data, file.size)) != HM_OK)
        status_set_message("cannot write %s: %s", path, status_message());
    buffer_free(&file);
    return status;
}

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
        return FAIL(HM_ERROR_INVALID_ARGUMENT,
                    "a texture needs one of a path, an image, a native name and a file's bytes");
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

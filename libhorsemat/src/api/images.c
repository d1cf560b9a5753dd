/* Implements decoding, downscaling and encoding images, none of which needs the lock. */
#include "api/api.h"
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
    TRY(api_check_reserved(desc.reserved));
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

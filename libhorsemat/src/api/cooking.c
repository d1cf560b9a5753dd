/* Implements the calls that export lighting data and block layouts to a host with its own renderer. */
#include "api/api.h"
#include "image/panorama.h"
#include "preview/studio.h"
#include "render/brdf_table.h"
#include "shader/interface_header.h"

#include <string.h>

enum { FACE_COUNT = 6 };

hm_status hm_uniform_blocks_c_header(hm_context *context, hm_blob *out) {
    REQUIRE(context);
    buffer text = {.host = &context->host};
    interface_header_write(&text);
    return LOCKED(context, api_add_blob(context, HM_OK, &text, out));
}

hm_status hm_brdf_table(hm_context *context, hm_image *out, hm_blob *storage) {
    REQUIRE(context);
    REQUIRE(out);
    image table = {NULL, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE, 4, HM_SAMPLE_F32};
    if (!(table.pixels = host_alloc_raw(&context->host, image_size(&table))))
        return FAIL_MEMORY();
    brdf_table_fill(table.pixels);
    brdf_table_add_sheen(table.pixels);
    return api_return_image(context, &table, out, storage);
}

hm_status hm_studio_light(hm_context *context, hm_light *out) {
    REQUIRE(context);
    REQUIRE(out);
    hm_light key = studio_key_light();
    glm_vec3_normalize(key.direction);
    return WRITE_STRUCT(out, &key);
}

hm_status hm_environment_create_studio(hm_context *context, const char *cache_folder, hm_environment *out) {
    environment *studio;
    REQUIRE(context);
    REQUIRE(out);
    TRY(studio_create_environment(&context->host, cache_folder, &studio));
    return LOCKED(context, api_add(context, HANDLE_ENVIRONMENT, studio, &out->id));
}

static hm_status copy_atlas(hm_context *context, hm_environment handle, image *copy) {
    GET(const environment, environment, HANDLE_ENVIRONMENT, handle);
    *copy = environment->atlas;
    if (!(copy->pixels = host_alloc_raw(&context->host, image_size(copy))))
        return FAIL_MEMORY();
    memcpy(copy->pixels, environment->atlas.pixels, image_size(copy));
    return HM_OK;
}

hm_status hm_environment_get_atlas(hm_context *context, hm_environment environment, hm_image *out,
                                   hm_blob *storage) {
    image atlas = {0};
    REQUIRE(out);
    TRY(LOCKED(context, copy_atlas(context, environment, &atlas)));
    return api_return_image(context, &atlas, out, storage);
}

hm_status hm_image_cube_face(hm_context *context, const hm_image *given, uint32_t face, uint32_t side,
                             hm_image *out, hm_blob *storage) {
    image panorama, rendered;
    REQUIRE(context);
    REQUIRE(out);
    TRY(api_read_image(given, &panorama));
    if (panorama.type != HM_SAMPLE_F32 || panorama.channels != 4)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a panorama must be RGBA floats");
    if (face >= FACE_COUNT)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "a cube's faces are 0 to %d, not %u", FACE_COUNT - 1, face);
    TRY(image_check_size(side, side));
    TRY(panorama_cube_face(&context->host, &panorama, face, side, &rendered));
    return api_return_image(context, &rendered, out, storage);
}

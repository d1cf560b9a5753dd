/* Tests the calls that serve a host with a renderer of its own, through the public header alone. */
#include "check.h"

#include <math.h>
#include <string.h>

static void test_a_mirror_reflects_f0_head_on(hm_context *context) {
    hm_image table = {.struct_size = sizeof table};
    hm_blob storage;
    OK(hm_brdf_table(context, &table, &storage));
    CHECK(table.width == 32 && table.height == 32 && table.channels == 4 && table.type == HM_SAMPLE_F32);
    const float *head_on = (const float *)table.pixels + (size_t)4 * 31;
    CHECK(fabsf(head_on[0] - 1) < 1e-4f && fabsf(head_on[1]) < 1e-4f);
    FAILS(hm_brdf_table(context, &table, NULL), INVALID_ARGUMENT);
    FAILS(hm_brdf_table(context, NULL, &storage), INVALID_ARGUMENT);
}

static void test_an_atlas_outlives_its_environment(hm_context *context) {
    hm_image atlas = {.struct_size = sizeof atlas};
    hm_environment sky;
    hm_blob storage;
    OK(hm_environment_create(context, DESC(environment_desc, .color = {1, 2, 3}), &sky));
    OK(hm_environment_get_atlas(context, sky, &atlas, &storage));
    OK(hm_environment_destroy(context, sky));
    CHECK(atlas.width == 1 && atlas.height == 1 && ((const float *)atlas.pixels)[2] == 3);
    FAILS(hm_environment_get_atlas(context, sky, &atlas, &storage), INVALID_HANDLE);
}

static void test_the_studio_has_an_atlas_and_a_light_from_above(hm_context *context) {
    hm_image atlas = {.struct_size = sizeof atlas};
    hm_light light = {.struct_size = sizeof light};
    hm_environment studio;
    hm_blob storage;
    OK(hm_environment_create_studio(context, NULL, &studio));
    OK(hm_environment_get_atlas(context, studio, &atlas, &storage));
    CHECK(atlas.width == 899 && atlas.height == 513);
    OK(hm_studio_light(context, &light));
    CHECK(light.struct_size == sizeof light && light.direction[1] < 0);
    CHECK(fabsf(hypotf(hypotf(light.direction[0], light.direction[1]), light.direction[2]) - 1) < 1e-6f);
    FAILS(hm_studio_light(context, &(hm_light){0}), INVALID_ARGUMENT);
}

static void test_a_cubes_top_shows_the_panoramas_top(hm_context *context) {
    float rows[2][4] = {{4, 4, 4, 1}, {1, 1, 1, 1}};
    const hm_image *panorama = DESC(image, .pixels = rows, .width = 1, .height = 2, .type = HM_SAMPLE_F32);
    const hm_image *bytes = DESC(image, .pixels = rows, .width = 1, .height = 2);
    hm_image face = {.struct_size = sizeof face};
    hm_blob storage;
    OK(hm_image_cube_face(context, panorama, 2, 1, &face, &storage));
    CHECK(*(const float *)face.pixels == 4);
    FAILS(hm_image_cube_face(context, panorama, 6, 1, &face, &storage), OUT_OF_RANGE);
    FAILS(hm_image_cube_face(context, bytes, 0, 1, &face, &storage), INVALID_ARGUMENT);
    CHECK(hm_image_cube_face(context, panorama, 0, 0, &face, &storage) != HM_OK);
}

static void test_the_header_has_the_blocks(hm_context *context) {
    hm_blob header;
    const char *text;
    size_t size;
    OK(hm_uniform_blocks_c_header(context, &header));
    OK(hm_blob_get(context, header, &text, &size));
    CHECK(strstr(text, "} hm_frame_block;") && strstr(text, "} hm_object_block;"));
}

int main(void) {
    hm_context *context;
    OK(hm_context_create(NULL, &context));
    test_a_mirror_reflects_f0_head_on(context);
    test_an_atlas_outlives_its_environment(context);
    test_the_studio_has_an_atlas_and_a_light_from_above(context);
    test_a_cubes_top_shows_the_panoramas_top(context);
    test_the_header_has_the_blocks(context);
    OK(hm_context_destroy(context));
    return 0;
}

/* Bakes a texture through the public API, on a triangle that covers half of the UV square. */
#include "check.h"

#include <math.h>

enum { SIDE = 4 };

static hm_instance make_ramp(hm_context *context) {
    uint8_t texels[SIDE] = {0, 85, 170, 255};
    hm_material material;
    hm_instance instance;
    hm_texture texture;
    OK(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "PBR"})), &material));
    OK(hm_instance_create(context, material, &instance));
    const hm_image *image = DESC(image, .pixels = texels, .width = SIDE, .height = 1, .channels = 1);
    OK(hm_texture_create(context, DESC(texture_desc, .image = image), &texture));
    OK(hm_instance_set_texture(context, instance, "metallic", texture));
    return instance;
}

static void test_values_and_padding(hm_device *device, const hm_bake_desc *desc) {
    float map[SIDE][SIDE][4];
    const hm_surface_field fields[] = {HM_SURFACE_FIELD_METALLIC, HM_SURFACE_FIELD_IOR};
    OK(hm_bake(device, desc, fields, 2,
               DESC(image, .pixels = map, .width = SIDE, .height = SIDE, .type = HM_SAMPLE_F32)));
    for (int x = 0; x < SIDE; x++) {
        CHECK(fabsf(map[0][x][0] - (float)x / 3) < 0.005f && map[0][x][3] == 1);
        CHECK(map[SIDE - 1][x][1] == 1.5f && map[SIDE - 1][x][2] == 0);
    }
    CHECK(map[SIDE - 1][SIDE - 1][3] == 0);
}

static void test_survey(hm_device *device, const hm_bake_desc *desc) {
    const float reference[][3] = {{0.8f, 0.8f, 0.8f}, {1}, {0}, {0.5f}};
    hm_bake_stats stats = {.struct_size = sizeof stats};
    OK(hm_bake_find_varying(device, desc, SIDE, SIDE, reference[0], 4, &stats));
    CHECK((stats.varying_fields & 15) == 1 << HM_SURFACE_FIELD_METALLIC);
    CHECK(stats.covered == SIDE * (SIDE + 1) / 2 && !stats.overlapped && !stats.discarded &&
          !stats.not_finite);
    CHECK(stats.uv_min[0] == 0 && stats.uv_max[1] == 1.1f);
}

static void test_wrong_arguments(hm_device *device, const hm_bake_desc *desc) {
    float texel[4];
    const hm_image *map = DESC(image, .pixels = texel, .width = 1, .height = 1, .type = HM_SAMPLE_F32);
    const hm_surface_field fields[] = {HM_SURFACE_FIELD_ALBEDO, HM_SURFACE_FIELD_AO, (hm_surface_field)63};
    FAILS(hm_bake(device, desc, fields, 2, map), LIMIT);
    FAILS(hm_bake(device, desc, fields + 2, 1, map), INVALID_ARGUMENT);
    FAILS(hm_bake(device, desc, NULL, 1, map), INVALID_ARGUMENT);
    FAILS(hm_bake(device, desc, fields, 1, DESC(image, .pixels = texel, .width = 1, .height = 1)),
          INVALID_ARGUMENT);
    FAILS(hm_bake(device, NULL, fields, 1, map), INVALID_HANDLE);
    FAILS(hm_bake(device, DESC(bake_desc, .instance = desc->instance, .samples = 9), fields, 1, map),
          OUT_OF_RANGE);
    FAILS(hm_bake(device, DESC(bake_desc, .instance = desc->instance, .uv_extent = {-1}), fields, 1, map),
          OUT_OF_RANGE);
    FAILS(hm_bake_find_varying(device, desc, 0, 1, NULL, 0,
                               &(hm_bake_stats){.struct_size = sizeof(hm_bake_stats)}),
          LIMIT);
}

int main(void) {
    hm_context *context;
    hm_device *device;
    OK(hm_context_create(NULL, &context));
    OK(hm_device_create(context, NULL, &device));
    hm_bake_desc desc = {.struct_size = sizeof desc, .instance = make_ramp(context), .samples = 1};
    OK(hm_mesh_create(context,
                      DESC(mesh_desc, .positions = (float[]){0, 1, 0, 0, 0, 0, 1, 1, 0},
                           .uvs = (float[]){0, 0, 0, 1.1f, 1.1f, 0}, .vertex_count = 3),
                      &desc.mesh));
    test_values_and_padding(device, &desc);
    test_survey(device, &desc);
    test_wrong_arguments(device, &desc);
    OK(hm_device_destroy(device));
    OK(hm_context_destroy(context));
    return 0;
}

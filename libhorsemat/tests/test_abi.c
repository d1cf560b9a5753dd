/* Tests the rules of the ABI, through the public header alone. */
#include "check.h"

#include <string.h>

static hm_material load(hm_context *context, const char *text) {
    hm_material material;
    OK(hm_material_load(context, DESC(load_desc, .text = text), &material));
    return material;
}

static hm_instance instantiate(hm_context *context, hm_material material) {
    hm_instance instance;
    OK(hm_instance_create(context, material, &instance));
    return instance;
}

static int describes(hm_context *context, hm_instance instance, const char *part) {
    hm_blob blob;
    const char *text;
    OK(hm_instance_describe(context, instance, &blob));
    OK(hm_blob_get(context, blob, &text, NULL));
    int found = strstr(text, part) != NULL;
    OK(hm_blob_destroy(context, blob));
    return found;
}

static void test_bad_handles_are_errors(hm_context *context) {
    hm_context *other;
    OK(hm_context_create(NULL, &other));
    hm_material foreign = load(other, JSON({"shader" : "PBR"})),
                own = load(context, JSON({"shader" : "PBR"}));
    hm_instance instance = instantiate(context, own), unused;
    FAILS(hm_instance_create(context, foreign, &unused), INVALID_HANDLE);
    FAILS(hm_instance_create(context, (hm_material){0}, &unused), INVALID_HANDLE);
    FAILS(hm_instance_create(context, (hm_material){instance.id}, &unused), INVALID_HANDLE);
    FAILS(hm_instance_create(context, (hm_material){UINT64_MAX}, &unused), INVALID_HANDLE);
    FAILS(hm_instance_create(NULL, own, &unused), INVALID_ARGUMENT);
    FAILS(hm_instance_create(context, own, NULL), INVALID_ARGUMENT);

    OK(hm_instance_destroy(context, instance));
    hm_instance successor = instantiate(context, own); /* takes the same slot */
    FAILS(hm_instance_destroy(context, instance), INVALID_HANDLE);
    FAILS(hm_instance_set_float(context, instance, "roughness", 1), INVALID_HANDLE);

    OK(hm_material_destroy(context, own));
    OK(hm_instance_set_float(context, successor, "roughness", 1));
    OK(hm_context_destroy(other));
}

static void test_getters_and_keys(hm_context *context) {
    hm_instance pbr = instantiate(context, load(context, JSON({"shader" : "PBR"})));
    hm_instance phong = instantiate(context, load(context, JSON({"shader" : "Phong"})));
    hm_parameter_key opacity, metallic;
    float color[4], number;
    hm_texture texture;
    OK(hm_parameter_lookup(context, "opacity", &opacity));
    OK(hm_parameter_lookup(context, "metallic", &metallic));
    OK(hm_instance_set_floats_at(context, pbr, opacity, &(float){0.25f}, 1));
    OK(hm_instance_set_floats_at(context, phong, opacity, &(float){0.75f}, 1));
    OK(hm_instance_get_floats(context, pbr, "opacity", &number, 1));
    CHECK(number == 0.25f && describes(context, phong, "0.75"));
    OK(hm_instance_reset(context, pbr, "opacity"));
    OK(hm_instance_get_floats_at(context, pbr, opacity, &number, 1));
    CHECK(number == 1);
    FAILS(hm_instance_get_floats_at(context, phong, metallic, &number, 1), UNKNOWN_PARAMETER);
    FAILS(hm_instance_get_floats_at(context, pbr, (hm_parameter_key){999}, &number, 1), INVALID_ARGUMENT);
    FAILS(hm_instance_get_int_at(context, pbr, opacity, &(int32_t){0}), WRONG_TYPE);
    OK(hm_instance_set_srgb(context, pbr, "albedo", (float[]){0.5f, 0, 1, 0.5f}, 4));
    OK(hm_instance_get_floats(context, pbr, "albedo", color, 4));
    CHECK(color[0] > 0.2140f && color[0] < 0.2141f && color[3] == 0.5f);
    OK(hm_instance_get_texture(context, pbr, "albedo", &texture));
    CHECK(texture.id == 0);
}

static void test_descriptors_may_be_newer_but_not_malformed(hm_context *context) {
    hm_material material;
    struct {
        hm_load_desc known;
        uint64_t future;
    } desc = {{.struct_size = sizeof desc, .text = JSON({"shader" : "PBR"})}, 0};
    OK(hm_material_load(context, &desc.known, &material));
    desc.future = 1;
    FAILS(hm_material_load(context, &desc.known, &material), UNSUPPORTED);
    FAILS(hm_mesh_create(context, DESC(mesh_desc, .reserved = 1), &(hm_mesh){0}), UNSUPPORTED);
    desc.known.struct_size = sizeof(void *);
    FAILS(hm_material_load(context, &desc.known, &material), INVALID_ARGUMENT);
    desc.known.struct_size = 0;
    FAILS(hm_material_load(context, &desc.known, &material), INVALID_ARGUMENT);
}

static void test_a_failed_setter_changes_nothing(hm_context *context) {
    hm_instance instance = instantiate(context, load(context, JSON({"shader" : "PBR"})));
    OK(hm_instance_set_float(context, instance, "roughness", 0.25f));
    FAILS(hm_instance_set_float(context, instance, "roughnes", 1), UNKNOWN_PARAMETER);
    CHECK(strstr(hm_error_message(), "did you mean \"roughness\""));
    FAILS(hm_instance_set_float(context, instance, "roughness", 2), OUT_OF_RANGE);
    FAILS(hm_instance_set_int(context, instance, "roughness", 1), WRONG_TYPE);
    FAILS(hm_instance_set_floats(context, instance, "albedo", (float[]){1, 1}, 2), WRONG_TYPE);
    const char *half_right = JSON({
        "parameters" :
            {"roughness" : {"type" : "scalar", "value" : 1}, "ao" : {"type" : "scalar", "value" : 9}}
    });
    FAILS(hm_instance_set_json(context, instance, DESC(load_desc, .text = half_right)), OUT_OF_RANGE);
    CHECK(
        describes(context, instance, "\"parameters\":{\"roughness\":{\"type\":\"scalar\",\"value\":0.25}}"));
}

static void test_overrides_survive_a_new_shader_by_name(hm_context *context) {
    hm_material material = load(context, JSON({"shader" : "PBR"}));
    hm_instance instance = instantiate(context, material);
    OK(hm_instance_set_float(context, instance, "roughness", 0.25f));
    OK(hm_instance_set_floats(context, instance, "albedo", (float[]){1, 0.5f, 0}, 3));
    FAILS(hm_material_replace(context, material, DESC(load_desc, .text = "{")), INVALID_DATA);
    CHECK(describes(context, instance, "roughness"));
    OK(hm_material_replace(context, material, DESC(load_desc, .text = JSON({"shader" : "Unlit"}))));
    CHECK(describes(context, instance, "[1,0.5,0]") && !describes(context, instance, "roughness"));
}

static void test_a_new_texture_keeps_the_options(hm_context *context) {
    uint8_t texel[4] = {0};
    hm_texture first, second;
    const hm_image *image = DESC(image, .pixels = texel, .width = 1, .height = 1);
    OK(hm_texture_create(context, DESC(texture_desc, .image = image, .name = "first"), &first));
    OK(hm_texture_create(context, DESC(texture_desc, .image = image, .name = "second"), &second));
    const char *text = JSON(
        {"shader" : "PBR", "parameters" : {"ao" : {"type" : "texture", "value" : "first", "channel" : "g"}}});
    hm_instance instance = instantiate(context, load(context, text));
    OK(hm_instance_set_texture(context, instance, "ao", second));
    CHECK(describes(context, instance, "\"value\":\"second\",\"channel\":\"g\""));

    hm_material material;
    OK(hm_texture_destroy(context, first));
    FAILS(hm_material_load(context, DESC(load_desc, .text = text), &material), NOT_FOUND);
}

static void test_a_library_finds_materials(hm_context *context) {
    hm_library library;
    hm_material material;
    OK(hm_library_load(context, DESC(load_desc, .path = PRESETS), &library));
    OK(hm_library_find(context, library, "gold", &material, NULL));
    CHECK(describes(context, instantiate(context, material), "\"name\":\"gold\""));
    FAILS(hm_library_find(context, library, "golt", &material, NULL), NOT_FOUND);
}

static void test_a_shader_is_reflected_and_exported(hm_context *context) {
    hm_shader shader;
    size_t count;
    hm_parameter parameter = {.struct_size = sizeof parameter};
    const char *text = "Properties { a (Vector3) [Map] b (Range(1, 4)) = 2 } Surface { }";
    OK(hm_shader_load(context, DESC(load_desc, .text = text), &shader));
    OK(hm_shader_parameter_count(context, shader, &count));
    OK(hm_shader_parameter_get(context, shader, 1, &parameter));
    CHECK(count == 2 && parameter.offset == 12 && parameter.size == 4 && parameter.max == 4);
    CHECK(*(const float *)parameter.default_value == 2 && strcmp(parameter.keyword, "USE_B_MAP") == 0);
    FAILS(hm_shader_parameter_get(context, shader, 2, &parameter), OUT_OF_RANGE);

    hm_blob stages[HM_STAGE_COUNT];
    const hm_variant_desc *variant = DESC(variant_desc, .keywords = &parameter.keyword, .keyword_count = 1);
    OK(hm_shader_compile(context, shader, variant, HM_TARGET_SOURCE, stages, HM_STAGE_COUNT));
    OK(hm_blob_get(context, stages[HM_STAGE_FRAGMENT], &text, NULL));
    CHECK(strstr(text, "#define USE_B_MAP") && stages[HM_STAGE_GEOMETRY].id == 0);
}

static void test_a_device_may_outlive_its_context(void) {
    hm_context *context;
    hm_device *device;
    uint8_t pixels[4];
    const hm_image *image = DESC(image, .pixels = pixels, .width = 1, .height = 1);
    OK(hm_context_create(NULL, &context));
    OK(hm_device_create(context, NULL, &device));
    hm_instance instance = instantiate(context, load(context, JSON({"shader" : "Unlit"})));
    const hm_render_desc *desc =
        DESC(render_desc, .instance = instance, .lights = DESC(light, .color = {1, 1, 1}, .intensity = 1),
             .light_count = 1);
    OK(hm_render(device, desc, image, NULL));
    OK(hm_context_destroy(context));
    FAILS(hm_render(device, desc, image, NULL), INVALID_HANDLE);
    FAILS(hm_device_describe(device, &(hm_blob){0}), INVALID_HANDLE);
    FAILS(hm_context_destroy(context), INVALID_HANDLE);
    OK(hm_device_destroy(device));
}

int main(void) {
    hm_context *context;
    OK(hm_context_create(NULL, &context));
    test_bad_handles_are_errors(context);
    test_getters_and_keys(context);
    test_descriptors_may_be_newer_but_not_malformed(context);
    test_a_failed_setter_changes_nothing(context);
    test_overrides_survive_a_new_shader_by_name(context);
    test_a_new_texture_keeps_the_options(context);
    test_a_library_finds_materials(context);
    test_a_shader_is_reflected_and_exported(context);
    OK(hm_context_destroy(context));
    test_a_device_may_outlive_its_context();
    return 0;
}

/* Tests the calls that read shaders, materials and libraries, through the public header alone. */
#include "system.h"

#include <math.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static hm_material load(hm_context *context, const char *text) {
    hm_material material;
    OK(hm_material_load(context, DESC(load_desc, .text = text), &material));
    return material;
}

static hm_instance instantiate(hm_context *context, const char *text) {
    hm_instance instance;
    OK(hm_instance_create(context, load(context, text), &instance));
    return instance;
}

/* Makes an instance of PBR. Its material has one more member, which is `format` with `part` filled in. */
static hm_instance pbr_with(hm_context *context, const char *format, const char *part) {
    char member[400], text[512];
    (void)snprintf(member, sizeof member, format, part);
    (void)snprintf(text, sizeof text, "{\"shader\": \"PBR\", %s}", member);
    return instantiate(context, text);
}

static const char *text_of(hm_context *context, hm_blob blob) {
    const char *text;
    OK(hm_blob_get(context, blob, &text, NULL));
    return text;
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static const char *absolute(const char *name, char path[4096]) {
    CHECK(getcwd(path, 2048));
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    size_t length = strlen(path);
    (void)snprintf(path + length, 4096 - length, "/%s", name);
    return path;
}

static hm_states states_of(hm_context *context, hm_instance instance) {
    hm_states states = {.struct_size = sizeof states};
    OK(hm_instance_get_states(context, instance, &states));
    return states;
}

static hm_parameter_setting setting_of(hm_context *context, hm_instance instance, const char *name) {
    hm_parameter_setting setting = {.struct_size = sizeof setting};
    OK(hm_instance_get_setting(context, instance, name, &setting));
    return setting;
}

static void test_each_state_has_its_field_and_its_bit(hm_context *context) {
    static const char *const GIVEN[] = {"",
                                        "\"cull_mode\": \"front\"",
                                        "\"depth_test\": false",
                                        "\"depth_write\": false",
                                        "\"depth_func\": \"greater\"",
                                        "\"blend_mode\": \"mask\"",
                                        "\"render_queue\": 2001",
                                        "\"cast_shadows\": false",
                                        "\"receive_shadows\": false"};
    static const uint32_t BITS[] = {0,
                                    HM_STATE_FLAG_CULL_MODE,
                                    HM_STATE_FLAG_DEPTH_TEST,
                                    HM_STATE_FLAG_DEPTH_WRITE,
                                    HM_STATE_FLAG_DEPTH_FUNC,
                                    HM_STATE_FLAG_BLEND_MODE,
                                    HM_STATE_FLAG_RENDER_QUEUE,
                                    HM_STATE_FLAG_CAST_SHADOWS,
                                    HM_STATE_FLAG_RECEIVE_SHADOWS};
    for (size_t i = 0; i < COUNT(GIVEN); i++) {
        hm_states states = states_of(context, pbr_with(context, "\"states\": {%s}", GIVEN[i]));
        uint32_t bit = BITS[i];
        int32_t default_queue =
            bit == HM_STATE_FLAG_BLEND_MODE ? HM_RENDER_QUEUE_MASK : HM_RENDER_QUEUE_OPAQUE;
        CHECK(states.given == bit);
        CHECK(states.cull_mode == (bit == HM_STATE_FLAG_CULL_MODE ? HM_CULL_MODE_FRONT : HM_CULL_MODE_BACK));
        CHECK(states.depth_test == (bit != HM_STATE_FLAG_DEPTH_TEST));
        CHECK(states.depth_write == (bit != HM_STATE_FLAG_DEPTH_WRITE));
        CHECK(states.depth_func ==
              (bit == HM_STATE_FLAG_DEPTH_FUNC ? HM_DEPTH_FUNC_GREATER : HM_DEPTH_FUNC_LESS_EQUAL));
        CHECK(states.blend_mode ==
              (bit == HM_STATE_FLAG_BLEND_MODE ? HM_BLEND_MODE_MASK : HM_BLEND_MODE_OPAQUE));
        CHECK(states.render_queue == (bit == HM_STATE_FLAG_RENDER_QUEUE ? 2001 : default_queue));
        CHECK(states.cast_shadows == (bit != HM_STATE_FLAG_CAST_SHADOWS));
        CHECK(states.receive_shadows == (bit != HM_STATE_FLAG_RECEIVE_SHADOWS));
    }
}

static void test_blending_changes_the_default_states(hm_context *context) {
    static const char *const NAMES[] = {"alpha", "premultiplied", "additive", "multiply"};
    static const hm_blend_mode MODES[] = {HM_BLEND_MODE_ALPHA, HM_BLEND_MODE_PREMULTIPLIED,
                                          HM_BLEND_MODE_ADDITIVE, HM_BLEND_MODE_MULTIPLY};
    for (size_t i = 0; i < COUNT(NAMES); i++) {
        hm_states states =
            states_of(context, pbr_with(context, "\"states\": {\"blend_mode\": \"%s\"}", NAMES[i]));
        CHECK(states.blend_mode == MODES[i] && states.given == HM_STATE_FLAG_BLEND_MODE);
        CHECK(states.render_queue == HM_RENDER_QUEUE_TRANSPARENT);
        CHECK(states.depth_test && !states.depth_write && !states.cast_shadows && states.receive_shadows);
    }
}

static void test_a_shaders_states_do_not_count_as_given(hm_context *context) {
    hm_instance sky = instantiate(context, JSON({"shader" : "Skybox"}));
    hm_states states = states_of(context, sky);
    CHECK(states.cull_mode == HM_CULL_MODE_NONE && states.render_queue == HM_RENDER_QUEUE_BACKGROUND);
    CHECK(states.given == 0);
    FAILS(hm_instance_get_states(context, sky, NULL), INVALID_ARGUMENT);
    FAILS(hm_instance_get_states(context, sky, &(hm_states){0}), INVALID_ARGUMENT);
}

static uint64_t keyword_bit(hm_context *context, hm_shader shader, const char *wanted) {
    size_t count;
    const char *name;
    OK(hm_shader_keyword_count(context, shader, &count));
    FAILS(hm_shader_keyword_get(context, shader, count, &name), OUT_OF_RANGE);
    for (size_t i = 0;; i++) {
        OK(hm_shader_keyword_get(context, shader, i, &name));
        if (strcmp(name, wanted) == 0)
            return UINT64_C(1) << i;
    }
}

static void test_keywords_are_listed_or_turned_on(hm_context *context, hm_texture texture) {
    hm_shader shader;
    uint64_t enabled, listed;
    OK(hm_shader_load(context, DESC(load_desc, .path = "PBR"), &shader));
    uint64_t classic = keyword_bit(context, shader, "CLASSIC_BRDF");
    hm_instance instance = pbr_with(context, "\"keywords\": [\"%s\"]", "CLASSIC_BRDF");
    OK(hm_instance_get_keywords(context, instance, &enabled, &listed));
    CHECK(enabled == classic && listed == classic);

    OK(hm_instance_set_texture(context, instance, "ao", texture));
    OK(hm_instance_set_float(context, instance, "clearcoat", 1));
    OK(hm_instance_get_keywords(context, instance, &enabled, NULL));
    OK(hm_instance_get_keywords(context, instance, NULL, &listed));
    CHECK(enabled == (classic | keyword_bit(context, shader, "USE_AO_MAP") |
                      keyword_bit(context, shader, "USE_CLEARCOAT")));
    CHECK(listed == classic);
}

static void test_parameters_have_flags_and_maps_have_keywords(hm_context *context) {
    const char *text = "Properties { a (Color) [Map] b (Float) [Map] c (Color) [Map, Linear, HDR] d (Color)"
                       "[Map, Normal] e (Vector3) [Map, Occlusion] f (Float) g (Texture2D) }"
                       "Keywords { EXTRA } Surface { }";
    enum { TEXTURE = HM_PARAMETER_FLAG_TAKES_TEXTURE };
    static const uint32_t FLAGS[] = {0,
                                     TEXTURE,
                                     TEXTURE | HM_PARAMETER_FLAG_SRGB,
                                     TEXTURE | HM_PARAMETER_FLAG_HDR,
                                     TEXTURE | HM_PARAMETER_FLAG_NORMAL,
                                     TEXTURE | HM_PARAMETER_FLAG_OCCLUSION,
                                     TEXTURE | HM_PARAMETER_FLAG_SRGB};
    hm_shader shader;
    OK(hm_shader_load(context, DESC(load_desc, .text = text), &shader));
    for (size_t i = 0; i < COUNT(FLAGS); i++) {
        hm_parameter parameter = {.struct_size = sizeof parameter};
        OK(hm_shader_parameter_get(context, shader, i, &parameter));
        CHECK(parameter.flags == FLAGS[i]);
    }
    size_t count;
    OK(hm_shader_keyword_count(context, shader, &count));
    CHECK(count == 6 && keyword_bit(context, shader, "USE_B_MAP") == 1 &&
          keyword_bit(context, shader, "EXTRA") == 32);
}

/* Gives a parameter a list of two textures and one option, and compares every field of its setting. */
static void check_option(hm_context *context, const char *name, const char *option,
                         hm_parameter_setting expected) {
    char entry[256];
    (void)snprintf(entry, sizeof entry, "\"%s\": {\"type\": \"texture\", \"value\": [\"a\", \"b\"]%s%s}",
                   name, *option ? ", " : "", option);
    hm_parameter_setting found = setting_of(context, pbr_with(context, "\"parameters\": {%s}", entry), name);
    CHECK(found.is_set && found.layer_count == 2 && found.given == expected.given);
    CHECK(found.channel == expected.channel && found.invert == expected.invert &&
          found.srgb == expected.srgb);
    CHECK(found.convention == expected.convention && found.uv_set == expected.uv_set);
    CHECK(found.layer == expected.layer && found.rotation == expected.rotation &&
          found.filter == expected.filter);
    /* For the fields whose default is 1, the caller leaves a 0 to mean that. */
    CHECK(found.anisotropy == (expected.anisotropy ? expected.anisotropy : 1));
    for (size_t i = 0; i < 4; i++)
        CHECK(found.factor[i] == (expected.factor[i] != 0 ? expected.factor[i] : 1));
    for (size_t i = 0; i < 2; i++) {
        CHECK(found.offset[i] == expected.offset[i] && found.wrap[i] == expected.wrap[i]);
        CHECK(found.scale[i] == (expected.scale[i] != 0 ? expected.scale[i] : 1));
    }
}

#define OPTION(name, ...) ((hm_parameter_setting){.given = HM_TEXTURE_OPTION_##name, __VA_ARGS__})

static void test_each_option_has_its_field_and_its_bit(hm_context *context) {
    check_option(context, "ao", "", (hm_parameter_setting){0});
    check_option(context, "albedo", "\"factor\": [2, 3, 4]",
                 OPTION(FACTOR, .factor = {2, 3, 4, 1}, .srgb = 1));
    check_option(context, "ao", "\"channel\": \"b\"", OPTION(CHANNEL, .channel = 2));
    check_option(context, "ao", "\"invert\": true", OPTION(INVERT, .invert = 1));
    check_option(context, "normal", "\"convention\": \"directx\"",
                 OPTION(CONVENTION, .convention = HM_NORMAL_CONVENTION_DIRECTX));
    check_option(context, "ao", "\"uv_set\": 1", OPTION(UV_SET, .uv_set = 1));
    check_option(context, "ao", "\"layer\": 1", OPTION(LAYER, .layer = 1));
    check_option(context, "albedo", "\"srgb\": false", OPTION(SRGB, .srgb = 0));
    check_option(context, "ao", "\"wrap\": [\"clamp\", \"mirror\"]",
                 OPTION(WRAP, .wrap = {HM_WRAP_CLAMP, HM_WRAP_MIRROR}));
    check_option(context, "ao", "\"filter\": \"nearest\"", OPTION(FILTER, .filter = HM_FILTER_NEAREST));
    check_option(context, "ao", "\"anisotropy\": 8", OPTION(ANISOTROPY, .anisotropy = 8));
    check_option(context, "ao", "\"transform\": {\"offset\": [2, 3]}", OPTION(OFFSET, .offset = {2, 3}));
    check_option(context, "ao", "\"transform\": {\"rotation\": 2}", OPTION(ROTATION, .rotation = 2));
    check_option(context, "ao", "\"transform\": {\"scale\": [2, 3]}", OPTION(SCALE, .scale = {2, 3}));
}

static void test_a_constant_has_no_texture_options(hm_context *context) {
    hm_instance instance = instantiate(context, JSON({"shader" : "PBR"}));
    CHECK(!setting_of(context, instance, "ao").is_set);
    OK(hm_instance_set_float(context, instance, "ao", 0.5f));
    hm_parameter_setting setting = setting_of(context, instance, "ao");
    CHECK(setting.is_set && !setting.layer_count && !setting.given && setting.factor[0] == 0);
    FAILS(hm_instance_get_setting(context, instance, "oa", &setting), UNKNOWN_PARAMETER);
    FAILS(hm_instance_get_texture_path(context, instance, "ao", 0, &(hm_blob){0}), OUT_OF_RANGE);
}

static void test_a_layer_has_a_name_or_an_absolute_path(hm_context *context) {
    hm_blob blob;
    char path[4096];
    write_file("c.png", "");
    hm_instance instance = pbr_with(context, "\"parameters\": {\"ao\": %s}",
                                    JSON({"type" : "texture", "value" : [ "b", "c.png" ]}));
    OK(hm_instance_get_texture_path(context, instance, "ao", 0, &blob));
    CHECK(strcmp(text_of(context, blob), "b") == 0);
    OK(hm_instance_get_texture_path(context, instance, "ao", 1, &blob));
    CHECK(strcmp(text_of(context, blob), absolute("c.png", path)) == 0);
    FAILS(hm_instance_get_texture_path(context, instance, "ao", 2, &blob), OUT_OF_RANGE);
    FAILS(hm_instance_get_texture_path(context, instance, "metallic", 0, &blob), OUT_OF_RANGE);
    CHECK(remove("c.png") == 0);
}

static void test_numbers_on_a_textured_parameter_are_its_factor(hm_context *context, hm_texture texture) {
    hm_instance instance =
        pbr_with(context, "\"parameters\": {\"albedo\": %s}",
                 JSON({"type" : "texture", "value" : "a", "factor" : [ 0.5, 0.25, 1, 0.75 ], "uv_set" : 1}));
    float numbers[4];
    uint64_t before, after;
    OK(hm_instance_digest(context, instance, NULL, &before));
    OK(hm_instance_get_floats(context, instance, "albedo", numbers, 4));
    CHECK(numbers[0] == 0.5f && numbers[1] == 0.25f && numbers[2] == 1 && numbers[3] == 0.75f);
    OK(hm_instance_set_floats(context, instance, "albedo", numbers, 4));
    OK(hm_instance_digest(context, instance, NULL, &after));
    CHECK(after == before && setting_of(context, instance, "albedo").uv_set == 1);

    /* A factor is not held to the range of the constant, and a normal map's is one number. */
    static const char *const NAMES[] = {"roughness", "normal"};
    for (size_t i = 0; i < COUNT(NAMES); i++) {
        OK(hm_instance_set_texture(context, instance, NAMES[i], texture));
        OK(hm_instance_set_float(context, instance, NAMES[i], 2));
        FAILS(hm_instance_set_float(context, instance, NAMES[i], NAN), OUT_OF_RANGE);
        FAILS(hm_instance_set_floats(context, instance, NAMES[i], numbers, 2), WRONG_TYPE);
        OK(hm_instance_get_floats(context, instance, NAMES[i], numbers, 1));
        hm_parameter_setting setting = setting_of(context, instance, NAMES[i]);
        CHECK(numbers[0] == 2 && setting.factor[0] == 2);
        CHECK(setting.layer_count == 1 && setting.given == HM_TEXTURE_OPTION_FACTOR);
    }
}

static void test_a_null_texture_leaves_the_default_constant(hm_context *context) {
    const hm_texture none = {0};
    hm_instance instance =
        pbr_with(context, "\"parameters\": {\"roughness\": %s}", JSON({"type" : "texture", "value" : "a"}));
    float roughness;
    uint64_t enabled;
    OK(hm_instance_set_texture(context, instance, "roughness", none));
    OK(hm_instance_get_floats(context, instance, "roughness", &roughness, 1));
    OK(hm_instance_get_keywords(context, instance, &enabled, NULL));
    CHECK(roughness == 0.5f && enabled == 0 && setting_of(context, instance, "roughness").layer_count == 0);
    OK(hm_instance_reset(context, instance, "roughness"));
    CHECK(setting_of(context, instance, "roughness").layer_count == 1);

    FAILS(hm_instance_set_texture(context, instance, "height_scale", none), WRONG_TYPE);
    hm_instance sky = instantiate(context, JSON({"shader" : "Skybox"}));
    FAILS(hm_instance_set_texture(context, sky, "environment", none), WRONG_TYPE);
}

static uint64_t identity_of(hm_context *context, const char *path) {
    hm_shader shader;
    uint64_t identity;
    OK(hm_shader_load(context, DESC(load_desc, .path = path), &shader));
    OK(hm_shader_hash(context, shader, &identity));
    return identity;
}

static void test_identity_follows_files_and_contents(hm_context *context) {
    char path[4096];
    const char *text = "Common { #include \"part.glsl\" } Surface { }";
    write_file("one.matershader", text);
    write_file("two.matershader", text);
    write_file("part.glsl", "float a;");
    uint64_t first = identity_of(context, "one.matershader");
    CHECK(identity_of(context, absolute("one.matershader", path)) == first);
    CHECK(identity_of(context, "two.matershader") != first);
    write_file("part.glsl", "float a, b;");
    CHECK(identity_of(context, "one.matershader") != first);
    CHECK(remove("one.matershader") == 0 && remove("two.matershader") == 0 && remove("part.glsl") == 0);
}

static void test_a_material_is_named_by_its_key_or_its_file(hm_context *context) {
    hm_material material;
    hm_blob blob;
    OK(hm_material_name(context, load(context, JSON({"shader" : "PBR", "name" : "Old oak"})), &blob));
    CHECK(strcmp(text_of(context, blob), "Old oak") == 0);
    OK(hm_material_load(context, DESC(load_desc, .path = PRESETS "/gold.material.json"), &material));
    OK(hm_material_name(context, material, &blob));
    CHECK(strcmp(text_of(context, blob), "gold") == 0);
    FAILS(hm_material_name(context, material, NULL), INVALID_ARGUMENT);
}

#define USING(...) \
    JSON({"shader" : "PBR", "parameters" : {"ao" : {"type" : "texture", "value" : __VA_ARGS__}}})

static void test_a_library_lists_its_other_files(hm_context *context) {
    static const char *const FILES[][2] = {
        {"sub/used.png", ""},
        {"z.txt", ""},
        {"m.png", ""},
        {".hidden", ""},
        {"one.material.json", USING("sub/used.png")},
        {"two.material.json", USING("sub/used.png")},
        {"broken.material.json", USING([ "m.png", "absent.png" ])},
    };
    make_folder("sub");
    for (size_t i = 0; i < COUNT(FILES); i++)
        write_file(FILES[i][0], FILES[i][1]);
    hm_library library;
    hm_blob blob;
    char path[4096], expected[4200];
    (void)snprintf(expected, sizeof expected,
                   "{\"others\":[\"m.png\",\"sub/used.png\",\"z.txt\"],\"textures\":[\"%s\"]}",
                   absolute("sub/used.png", path));
    OK(hm_library_load(context, DESC(load_desc, .path = ".", .lists_files = 1), &library));
    OK(hm_library_files(context, library, &blob));
    CHECK(strcmp(text_of(context, blob), expected) == 0);
    OK(hm_library_load(context, DESC(load_desc, .path = "."), &library));
    FAILS(hm_library_files(context, library, &blob), INVALID_ARGUMENT);
    static const char TABLE[] = "broken\0broken.material.json\0.\0\0\0"
                                "one\0one.material.json\0.\0one\0PBR\0"
                                "two\0two.material.json\0.\0two\0PBR";
    OK(hm_library_table(context, library, &blob));
    CHECK(memcmp(text_of(context, blob), TABLE, sizeof TABLE) == 0);

    CHECK(hm_library_load(context, DESC(load_desc, .path = "sub"), &library) != HM_OK);
    OK(hm_library_load(context, DESC(load_desc, .path = "sub", .lists_files = 1), &library));
    OK(hm_library_files(context, library, &blob));
    CHECK(strcmp(text_of(context, blob), "{\"others\":[\"used.png\"],\"textures\":[]}") == 0);
    FAILS(hm_library_find(context, library, "one", NULL, NULL), NOT_FOUND);
    for (size_t i = 0; i < COUNT(FILES); i++)
        CHECK(remove(FILES[i][0]) == 0);
    CHECK(rmdir("sub") == 0);
}

int main(void) {
    char folder[] = "getters-XXXXXX";
    enter_new_folder(folder);
    hm_context *context;
    hm_texture texture;
    const hm_image *image = DESC(image, .pixels = (uint8_t[4]){0}, .width = 1, .height = 1);
    OK(hm_context_create(NULL, &context));
    OK(hm_texture_create(context, DESC(texture_desc, .image = image, .name = "a"), &texture));
    OK(hm_texture_create(context, DESC(texture_desc, .image = image, .name = "b"), &texture));
    test_each_state_has_its_field_and_its_bit(context);
    test_blending_changes_the_default_states(context);
    test_a_shaders_states_do_not_count_as_given(context);
    test_keywords_are_listed_or_turned_on(context, texture);
    test_parameters_have_flags_and_maps_have_keywords(context);
    test_each_option_has_its_field_and_its_bit(context);
    test_a_constant_has_no_texture_options(context);
    test_a_layer_has_a_name_or_an_absolute_path(context);
    test_numbers_on_a_textured_parameter_are_its_factor(context, texture);
    test_a_null_texture_leaves_the_default_constant(context);
    test_identity_follows_files_and_contents(context);
    test_a_material_is_named_by_its_key_or_its_file(context);
    test_a_library_lists_its_other_files(context);
    OK(hm_context_destroy(context));
    CHECK(chdir("..") == 0 && rmdir(folder) == 0);
    return 0;
}

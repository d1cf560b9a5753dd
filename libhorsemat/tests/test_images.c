/* Tests hm_image_shrink, a host's decoder, and textures made from a file's bytes, through the public API. */
#include "check.h"

#include <math.h>
#include <string.h>

#define ALBEDO_FILE PRESETS "/textures/brick_albedo.jpg"

enum { SIDE = 32 };

static const double FULL_SCALE[] = {[HM_SAMPLE_U8] = 255, [HM_SAMPLE_U16] = 65535, [HM_SAMPLE_F32] = 1};

/* These are the two directions of the sRGB curve of IEC 61966-2-1. */
static double to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double to_srgb(double value) {
    return value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static double sample_at(const hm_image *image, size_t index) {
    if (image->type == HM_SAMPLE_U8)
        return ((const uint8_t *)image->pixels)[index] / FULL_SCALE[HM_SAMPLE_U8];
    if (image->type == HM_SAMPLE_U16)
        return ((const uint16_t *)image->pixels)[index] / FULL_SCALE[HM_SAMPLE_U16];
    return ((const float *)image->pixels)[index];
}

static hm_image shrink(hm_context *context, const hm_shrink_desc *desc) {
    hm_image result = {.struct_size = sizeof result};
    hm_blob storage;
    OK(hm_image_shrink(context, desc, &result, &storage));
    CHECK(result.channels == 4 && result.type == desc->type);
    return result;
}

/* Checks the first texel to within rounding, or for floats to within their precision. */
static void check_texel(hm_image image, const double expected[4]) {
    double tolerance = image.type == HM_SAMPLE_F32 ? 1e-5 : 0.55 / FULL_SCALE[image.type];
    for (size_t c = 0; c < 4; c++)
        CHECK(fabs(sample_at(&image, c) - expected[c]) <= tolerance);
}

/* Works out the average of all of an RGBA image's texels, as hm_image_role describes it. */
static void average(const hm_image *source, hm_image_role role, hm_sample_type type, double mean[4]) {
    size_t count = (size_t)source->width * source->height;
    for (size_t c = 0; c < 4; c++) {
        int is_color = role == HM_IMAGE_ROLE_COLOR && c < 3;
        mean[c] = 0;
        for (size_t i = 0; i < count; i++) {
            double value = sample_at(source, 4 * i + c);
            mean[c] += (is_color && source->type != HM_SAMPLE_F32 ? to_linear(value) : value) / (double)count;
        }
        if (is_color && type != HM_SAMPLE_F32)
            mean[c] = to_srgb(mean[c]);
    }
    if (role != HM_IMAGE_ROLE_NORMAL || count == 1)
        return;
    double length = hypot(hypot(mean[0] - 0.5, mean[1] - 0.5), mean[2] - 0.5);
    for (size_t c = 0; c < 3; c++)
        mean[c] = 0.5 + 0.5 * (mean[c] - 0.5) / length;
}

static void test_each_role_and_pair_of_types(hm_context *context) {
    uint8_t bytes[16] = {10, 200, 255, 255, 250, 90, 180, 0, 128, 30, 220, 100, 60, 160, 140, 37};
    uint16_t words[16];
    float floats[16];
    for (size_t i = 0; i < 16; i++) {
        words[i] = (uint16_t)(bytes[i] * 250 + 77);
        floats[i] = (float)bytes[i] / 256;
    }
    void *pixels[] = {[HM_SAMPLE_U8] = bytes, [HM_SAMPLE_U16] = words, [HM_SAMPLE_F32] = floats};
    for (hm_image_role role = HM_IMAGE_ROLE_DATA; role <= HM_IMAGE_ROLE_NORMAL; role++) {
        for (hm_sample_type from = HM_SAMPLE_U8; from <= HM_SAMPLE_F32; from++) {
            for (hm_sample_type to = HM_SAMPLE_U8; to <= HM_SAMPLE_F32; to++) {
                for (uint32_t side = 1; side <= 2; side++) { /* at 1, only the type changes */
                    const hm_image *source =
                        DESC(image, .pixels = pixels[from], .width = side, .height = side, .type = from);
                    double expected[4];
                    average(source, role, to, expected);
                    check_texel(shrink(context, DESC(shrink_desc, .source = source, .width = 1, .height = 1,
                                                     .type = to, .role = role)),
                                expected);
                }
            }
        }
    }
}

/* Shrinks two RGBA texels of floats to one. */
static hm_image shrink_pair(hm_context *context, const float *texels, hm_shrink_desc desc) {
    desc.struct_size = sizeof desc;
    desc.source = DESC(image, .pixels = (void *)texels, .width = 2, .height = 1, .type = HM_SAMPLE_F32);
    desc.width = 1;
    return shrink(context, &desc);
}

static void test_normals_come_out_unit_length(hm_context *context) {
    const hm_shrink_desc desc = {.type = HM_SAMPLE_F32, .role = HM_IMAGE_ROLE_NORMAL};
    /* With no blue, an X of 0.6 implies a Z of 0.8. */
    check_texel(shrink_pair(context, (float[]){0.8f, 0.5f, 0, 1, 0.8f, 0.5f, 0, 1}, desc),
                (double[]){0.8, 0.5, 0.9, 1});
    check_texel(shrink_pair(context, (float[]){1, 0.5f, 0.5f, 1, 0, 0.5f, 0.5f, 1}, desc),
                (double[]){0.5, 0.5, 1, 1});
}

static void test_hidden_colour_does_not_bleed(hm_context *context) {
    const float texels[] = {1, 0, 0, 1, 0, 1, 0, 0};
    check_texel(shrink_pair(context, texels, (hm_shrink_desc){.alpha_is_coverage = 1}),
                (double[]){1, 0, 0, 0.5});
    check_texel(shrink_pair(context, texels, (hm_shrink_desc){0}), (double[]){0.5, 0.5, 0, 0.5});
}

static void test_only_integers_are_clipped(hm_context *context) {
    const float texels[] = {4, -2, 0.25f, 1, 2, 0, 0.25f, 1};
    for (hm_sample_type type = HM_SAMPLE_U8; type <= HM_SAMPLE_U16; type++)
        check_texel(shrink_pair(context, texels, (hm_shrink_desc){.type = type}), (double[]){1, 0, 0.25, 1});
    check_texel(shrink_pair(context, texels, (hm_shrink_desc){.type = HM_SAMPLE_F32}),
                (double[]){3, -1, 0.25, 1});
}

static void test_grey_becomes_rgba_at_any_ratio(hm_context *context) {
    const hm_image *source =
        DESC(image, .pixels = (uint8_t[]){30, 120, 240}, .width = 3, .height = 1, .channels = 1);
    hm_image result = shrink(context, DESC(shrink_desc, .source = source, .width = 2));
    const double grey = (30 + 0.5 * 120) / 1.5 / 255;
    CHECK(result.width == 2 && result.height == 1);
    check_texel(result, (double[]){grey, grey, grey, 1});
    result = shrink(context, DESC(shrink_desc, .source = source));
    CHECK(result.width == 3);
    check_texel(result, (double[]){30 / 255.0, 30 / 255.0, 30 / 255.0, 1});
}

static void test_wrong_arguments_to_shrink(hm_context *context) {
    const hm_image *source = DESC(image, .pixels = (uint8_t[4]){0}, .width = 1, .height = 1);
    hm_image out = {.struct_size = sizeof out};
    hm_blob blob;
    FAILS(hm_image_shrink(context, NULL, &out, &blob), INVALID_ARGUMENT);
    FAILS(hm_image_shrink(context, DESC(shrink_desc, .source = NULL), &out, &blob), INVALID_ARGUMENT);
    FAILS(hm_image_shrink(context, DESC(shrink_desc, .source = source, .width = 2), &out, &blob),
          OUT_OF_RANGE);
    FAILS(hm_image_shrink(context, DESC(shrink_desc, .source = source, .height = 2), &out, &blob),
          OUT_OF_RANGE);
    FAILS(hm_image_shrink(context, DESC(shrink_desc, .source = source, .type = 3), &out, &blob),
          INVALID_ARGUMENT);
    FAILS(hm_image_shrink(context, DESC(shrink_desc, .source = source, .role = 3), &out, &blob),
          INVALID_ARGUMENT);
    FAILS(hm_image_shrink(context, DESC(shrink_desc, .source = source, .reserved = 1), &out, &blob),
          UNSUPPORTED);
    const hm_shrink_desc *valid = DESC(shrink_desc, .source = source);
    FAILS(hm_image_shrink(NULL, valid, &out, &blob), INVALID_ARGUMENT);
    FAILS(hm_image_shrink(context, valid, NULL, &blob), INVALID_ARGUMENT);
    FAILS(hm_image_shrink(context, valid, &(hm_image){0}, &blob), INVALID_ARGUMENT);
    FAILS(hm_image_shrink(context, valid, &out, NULL), INVALID_ARGUMENT);
}

static hm_status draw(hm_context *context, hm_device *device, const hm_texture_desc *albedo, void *pixels) {
    hm_render_desc desc = {.struct_size = sizeof desc, .shape = HM_SHAPE_PLANE};
    hm_material material;
    hm_texture texture;
    OK(hm_environment_create(context, NULL, &desc.environment));
    OK(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "Unlit"})), &material));
    OK(hm_instance_create(context, material, &desc.instance));
    OK(hm_texture_create(context, albedo, &texture));
    OK(hm_instance_set_texture(context, desc.instance, "albedo", texture));
    return hm_render(device, &desc, DESC(image, .pixels = pixels, .width = SIDE, .height = SIDE), NULL);
}

static void test_bytes_draw_like_their_file(hm_context *context, hm_device *device) {
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(ALBEDO_FILE, "rb");
    CHECK(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    CHECK(size > 0 && size < sizeof bytes && fclose(file) == 0);

    uint8_t from_disk[SIDE][SIDE][4], from_bytes[SIDE][SIDE][4];
    OK(draw(context, device, DESC(texture_desc, .path = ALBEDO_FILE), from_disk));
    OK(draw(context, device, DESC(texture_desc, .file = bytes, .file_size = size), from_bytes));
    CHECK(memcmp(from_disk, from_bytes, sizeof from_disk) == 0);
    CHECK(memcmp(from_bytes[SIDE / 2], from_bytes[SIDE / 3], sizeof *from_bytes) != 0);

    FAILS(draw(context, device, DESC(texture_desc, .file = bytes, .file_size = size / 2, .name = "half"),
               from_bytes),
          INVALID_DATA);
    CHECK(strstr(hm_error_message(), "half: "));
    FAILS(draw(context, device, DESC(texture_desc, .file = bytes), from_bytes), INVALID_DATA);
    FAILS(draw(context, device, DESC(texture_desc, .file = "no image", .file_size = 8), from_bytes),
          UNSUPPORTED);

    hm_texture texture;
    FAILS(hm_texture_create(context, DESC(texture_desc, .file = bytes, .file_size = SIZE_MAX), &texture),
          LIMIT);
    FAILS(hm_texture_create(context, DESC(texture_desc, .file = bytes, .path = ALBEDO_FILE), &texture),
          INVALID_ARGUMENT);
}

static void test_a_named_textures_error_gives_its_path(hm_context *context, hm_device *device) {
    uint8_t pixels[SIDE][SIDE][4];
    FAILS(draw(context, device, DESC(texture_desc, .path = PRESETS "/gold.material.json", .name = "alias"),
               pixels),
          UNSUPPORTED);
    CHECK(strstr(hm_error_message(), "gold.material.json: "));
}

static void decode_as_one_texel(void *user, const void *file, size_t size, hm_image_receiver receive,
                                void *state) {
    (void)file, (void)size;
    receive(state, DESC(image, .pixels = user, .width = 1, .height = 1), NULL);
}

static void test_a_hosts_decoder_may_leave_channels_at_the_default(void) {
    uint8_t texel[4] = {10, 20, 30, 40};
    hm_context *context;
    hm_image image = {.struct_size = sizeof image};
    hm_blob storage;
    OK(hm_context_create(DESC(context_desc, .user = texel, .decode_image = decode_as_one_texel), &context));
    OK(hm_image_decode(context, "RIFF", 4, &image, &storage));
    CHECK(image.channels == 4 && memcmp(image.pixels, texel, sizeof texel) == 0);
    OK(hm_context_destroy(context));
}

int main(void) {
    hm_context *context;
    hm_device *device;
    OK(hm_context_create(NULL, &context));
    test_each_role_and_pair_of_types(context);
    test_normals_come_out_unit_length(context);
    test_hidden_colour_does_not_bleed(context);
    test_only_integers_are_clipped(context);
    test_grey_becomes_rgba_at_any_ratio(context);
    test_wrong_arguments_to_shrink(context);
    test_a_hosts_decoder_may_leave_channels_at_the_default();
    OK(hm_device_create(context, NULL, &device));
    test_bytes_draw_like_their_file(context, device);
    test_a_named_textures_error_gives_its_path(context, device);
    OK(hm_device_destroy(device));
    OK(hm_context_destroy(context));
    return 0;
}

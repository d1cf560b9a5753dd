/* A program written against release 1.0: client LIBRARY PICTURE. Neither it nor the header beside it may
   change. Its structs are on the stack, where ASan sees a library that reads or writes past their old sizes.
 */
#include "horsemat.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check((condition) != 0, __LINE__)
#define OK(call) CHECK((call) == HM_OK)
#define DESC(type, ...) (&(hm_##type){.struct_size = sizeof(hm_##type), __VA_ARGS__})

static hm_context *context;

static void check(int holds, int line) {
    if (!holds) {
        fprintf(stderr, "line %d failed; the last message is: %s\n", line, hm_error_message());
        abort();
    }
}

static int has(hm_blob blob, const char *text) {
    const char *data;
    OK(hm_blob_get(context, blob, &data, NULL));
    int found = strstr(data, text) != NULL;
    OK(hm_blob_destroy(context, blob));
    return found;
}

static hm_instance open_library(const char *folder) {
    hm_library library;
    hm_library_entry entry = {.struct_size = sizeof entry};
    hm_material material;
    hm_instance instance;
    size_t index;
    OK(hm_library_load(context, DESC(load_desc, .path = folder), &library));
    OK(hm_library_find(context, library, "Grey", &material, &index));
    OK(hm_library_get(context, library, index, &entry));
    CHECK(strcmp(entry.key, "grey") == 0 && strcmp(entry.shader, "Phong") == 0);
    OK(hm_instance_create(context, material, &instance));
    OK(hm_material_destroy(context, material));
    OK(hm_library_destroy(context, library));
    return instance;
}

static void read_a_mistake(void) {
    hm_load_desc desc = {sizeof desc, .text = "{\"shader\": \"PBR\",\n \"nmae\": 1}"};
    hm_diagnostic found = {.struct_size = sizeof found};
    OK(hm_report_create(context, &desc.report));
    CHECK(hm_material_load(context, &desc, &(hm_material){0}) == HM_ERROR_INVALID_DATA);
    OK(hm_report_get(context, desc.report, 0, &found));
    CHECK(strcmp(found.code, "unknown-key") == 0 && found.line == 2 && found.column == 2);
    CHECK(found.severity == HM_SEVERITY_ERROR && strcmp(found.pointer, "/nmae") == 0);
}

static void export_for_another_renderer(void) {
    hm_material material;
    hm_shader shader;
    hm_instance instance;
    hm_parameter parameter = {.struct_size = sizeof parameter};
    hm_parameter_key key;
    hm_blob stages[HM_STAGE_COUNT];
    OK(hm_material_load(context, DESC(load_desc, .text = "{\"shader\": \"Unlit\"}"), &material));
    OK(hm_material_shader(context, material, &shader));
    OK(hm_shader_parameter_get(context, shader, 0, &parameter));
    CHECK(strcmp(parameter.name, "albedo") == 0 && parameter.type == HM_PARAMETER_TYPE_COLOR);
    OK(hm_shader_compile(context, shader,
                         DESC(variant_desc, .keywords = &parameter.keyword, .keyword_count = 1),
                         HM_TARGET_SOURCE, stages, HM_STAGE_COUNT));
    CHECK(has(stages[HM_STAGE_FRAGMENT], "#define USE_ALBEDO_MAP") && !stages[HM_STAGE_GEOMETRY].id);

    const float color[4] = {0.25f, 0.5f, 0.75f, 1};
    float block[256];
    size_t size;
    uint64_t before, after;
    OK(hm_instance_create(context, material, &instance));
    OK(hm_instance_revision(context, instance, &before));
    OK(hm_parameter_lookup(context, "albedo", &key));
    OK(hm_instance_set_floats_at(context, instance, key, color, 4));
    OK(hm_instance_revision(context, instance, &after));
    OK(hm_instance_pack(context, instance, NULL, 0, &size));
    CHECK(hm_instance_pack(context, instance, block, size - 1, &size) == HM_ERROR_OUT_OF_RANGE);
    OK(hm_instance_pack(context, instance, block, sizeof block, &size));
    CHECK(before != after && block[parameter.offset / sizeof(float) + 2] == color[2]);
}

/* Facing the lamp, white Phong shows its intensity: 0.5, which is 188 in sRGB. */
static void draw(hm_instance instance, const char *path) {
    uint8_t pixels[3][3][4], white[] = {255};
    hm_image picture = {sizeof picture, pixels, .width = 3, .height = 3};
    hm_render_desc desc = {sizeof desc, .light_count = 1, .camera_position = {0, 0, 2},
                           .tone_map = HM_TONE_MAP_NONE};
    hm_light light = {sizeof light, .color = {1, 1, 1}, .intensity = 0.5f};
    hm_render_stats stats = {.struct_size = sizeof stats};
    hm_texture texture;
    hm_mesh mesh;
    hm_device *device;
    desc.lights = &light;
    OK(hm_texture_create(
        context,
        DESC(texture_desc, .image = DESC(image, .pixels = white, .width = 1, .height = 1, .channels = 1)),
        &texture));
    OK(hm_instance_set_texture(context, instance, "albedo", texture));
    OK(hm_mesh_create(context, DESC(mesh_desc, .shape = HM_SHAPE_PLANE), &mesh));
    OK(hm_environment_create(context, DESC(environment_desc, .color = {0, 0, 0}), &desc.environment));
    OK(hm_scene_create(context, &desc.scene));
    OK(hm_scene_add(context, desc.scene, mesh, instance, NULL));
    OK(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_GL), &device));
    OK(hm_render(device, &desc, &picture, &stats));
    OK(hm_device_destroy(device));
    CHECK(abs(pixels[1][1][0] - 188) <= 1 && stats.draw_calls == 1 && stats.lights == 1);

    hm_blob storage;
    OK(hm_image_save(context, &picture, path));
    OK(hm_image_load(context, path, &picture, &storage));
    CHECK(picture.channels == 4 && memcmp(picture.pixels, pixels, sizeof pixels) == 0);
}

int main(int count, char **arguments) {
    CHECK(count == 3 && hm_version()[0] != '0');
    OK(hm_context_create(DESC(context_desc, .user = NULL), &context));
    read_a_mistake();
    export_for_another_renderer();
    draw(open_library(arguments[1]), arguments[2]);
    OK(hm_context_destroy(context));
    return 0;
}

/* Fails each allocation of a piece of work in turn. Each must end in HM_ERROR_OUT_OF_MEMORY or in the usual
   result, and leak nothing. */
#include "system.h"

#include "core/status.h"

#include <string.h>

typedef struct heap {
    long until_failure, live;
} heap;

static void *reallocate(void *user, void *memory, size_t size) {
    heap *heap = user;
    if (size == 0) {
        heap->live--;
        free(memory);
        return NULL;
    }
    if (heap->until_failure-- == 0)
        return NULL;
    heap->live += !memory;
    return realloc(memory, size);
}

static hm_status load_and_describe(hm_context *context) {
    hm_material material;
    hm_instance instance;
    hm_blob blob;
    TRY(hm_material_load(context, DESC(load_desc, .path = PRESETS "/brick.material.json"), &material));
    TRY(hm_instance_create(context, material, &instance));
    TRY(hm_instance_set_float(context, instance, "metallic", 1));
    TRY(hm_instance_describe(context, instance, &blob));
    return hm_shader_schema(context, (hm_shader){0}, &blob);
}

static hm_status report_errors(hm_context *context) {
    hm_report report;
    hm_material material;
    TRY(hm_report_create(context, &report));
    const char *text = JSON({
        "parent" : "../_presets/wod.material.json",
        "shader" : "PBR",
        "parameters" : {"ao" : {"type" : "texture", "value" : "Textures/brick_AO.jpg"}},
        "keywords" : ["X"],
        "nmae" : 1
    });
    return hm_material_load(
        context, DESC(load_desc, .path = PRESETS "/x.json", .text = text, .report = report), &material);
}

static hm_status load_library(hm_context *context) {
    hm_library library;
    return hm_library_load(context, DESC(load_desc, .path = PRESETS "/gold.material.json"), &library);
}

static hm_status list_files(hm_context *context) {
    hm_library library;
    hm_blob blob;
    TRY(hm_library_load(context, DESC(load_desc, .path = PRESETS "/textures", .lists_files = 1), &library));
    TRY(hm_library_files(context, library, &blob));
    TRY(hm_library_load(context, DESC(load_desc, .path = PRESETS "/brick.material.json", .lists_files = 1),
                        &library));
    TRY(hm_library_table(context, library, &blob));
    return hm_library_files(context, library, &blob);
}

static hm_status change_a_textured_parameter(hm_context *context) {
    hm_material material;
    hm_instance instance;
    hm_blob blob;
    TRY(hm_material_load(context, DESC(load_desc, .path = PRESETS "/brick.material.json"), &material));
    TRY(hm_material_name(context, material, &blob));
    TRY(hm_instance_create(context, material, &instance));
    TRY(hm_instance_set_texture(context, instance, "ao", (hm_texture){0}));
    float factor;
    hm_status status = hm_instance_set_float(context, instance, "roughness", 0.5f);
    OK(hm_instance_get_floats(context, instance, "roughness", &factor, 1));
    CHECK(factor == (status == HM_OK ? 0.5f : 1));
    TRY(status);
    return hm_instance_get_texture_path(context, instance, "roughness", 0, &blob);
}

static hm_status shrink(hm_context *context) {
    uint8_t pixels[2][2][4] = {0};
    const hm_image *source = DESC(image, .pixels = pixels, .width = 2, .height = 2);
    hm_blob storage;
    return hm_image_shrink(context,
                           DESC(shrink_desc, .source = source, .width = 1, .role = HM_IMAGE_ROLE_COLOR),
                           DESC(image, .pixels = NULL), &storage);
}

static hm_status export_shader(hm_context *context) {
    hm_shader shader;
    hm_blob blob, stages[HM_STAGE_COUNT];
    const char *text = "Properties { a (Int) } Common { #include \"Common/Noise.glsl\"\n"
                       "#define F(a, b) a##b\n#if F(1, 0)\nint F(x, y\\\nz);\n#endif\n}"
                       "VertexShader { out float b; void main() { } }"
                       "FragmentShader { in float b; out vec4 c; void main() { } }";
    TRY(hm_shader_load(context, DESC(load_desc, .text = text), &shader));
    TRY(hm_shader_reflect(context, shader, NULL, &blob));
    TRY(hm_shader_c_header(context, shader, &blob));
    return hm_shader_compile(context, shader, NULL, HM_TARGET_SOURCE, stages, HM_STAGE_COUNT);
}

static hm_status draw(hm_context *context, hm_backend backend) {
    uint8_t pixels[4][4][4] = {0};
    const hm_image *image = DESC(image, .pixels = pixels, .width = 4, .height = 4);
    hm_render_desc desc = {.struct_size = sizeof desc};
    hm_material material;
    hm_texture texture;
    hm_device *device;
    hm_blob png;
    hm_texture_desc encoded = {.struct_size = sizeof encoded, .name = "encoded"};
    const char *bytes;
    TRY(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "Unlit"})), &material));
    TRY(hm_instance_create(context, material, &desc.instance));
    TRY(hm_texture_create(context, DESC(texture_desc, .image = image), &texture));
    TRY(hm_instance_set_texture(context, desc.instance, "albedo", texture));
    TRY(hm_image_encode(context, image, &png));
    OK(hm_blob_get(context, png, &bytes, &encoded.file_size));
    encoded.file = bytes;
    TRY(hm_texture_create(context, &encoded, &texture));
    TRY(hm_instance_set_texture(context, desc.instance, "opacity", texture));
    TRY(hm_mesh_create(context,
                       DESC(mesh_desc, .positions = (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, .vertex_count = 3),
                       &desc.mesh));
    TRY(hm_environment_create(context, NULL, &desc.environment));
    TRY(hm_device_create(context, DESC(device_desc, .backend = backend), &device));
    hm_status status = hm_render(device, &desc, image, NULL);
    if (status == HM_ERROR_OUT_OF_MEMORY) /* the device must still work */
        OK(hm_render(device, &desc, image, NULL));
    OK(hm_device_destroy(device));
    return status;
}

static hm_status draw_on_cpu(hm_context *context) {
    return draw(context, HM_BACKEND_CPU);
}

static hm_status draw_by_driver(hm_context *context) {
    return draw(context, HM_BACKEND_GL);
}

/* Draws a mask and a blend whose opacity comes from two maps of different sizes. */
static hm_status draw_cutouts(hm_context *context, hm_device *device) {
    static const char *const TEXTS[] = {JSON({"shader" : "Unlit", "states" : {"blend_mode" : "mask"}}),
                                        JSON({"shader" : "Unlit", "states" : {"blend_mode" : "alpha"}})};
    uint8_t texels[4][4][4] = {{{255, 255, 255, 255}}}, pixels[4][4][4];
    hm_render_desc desc = {.struct_size = sizeof desc};
    hm_material material;
    hm_texture albedo, opacity;
    TRY(hm_texture_create(context,
                          DESC(texture_desc, .image = DESC(image, .pixels = texels, .width = 4, .height = 4)),
                          &albedo));
    TRY(hm_texture_create(context,
                          DESC(texture_desc, .image = DESC(image, .pixels = texels, .width = 2, .height = 2)),
                          &opacity));
    TRY(hm_mesh_create(context,
                       DESC(mesh_desc, .positions = (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, .vertex_count = 3),
                       &desc.mesh));
    TRY(hm_environment_create(context, NULL, &desc.environment));
    for (size_t i = 0; i < 2; i++) {
        TRY(hm_material_load(context, DESC(load_desc, .text = TEXTS[i]), &material));
        TRY(hm_instance_create(context, material, &desc.instance));
        TRY(hm_instance_set_texture(context, desc.instance, "albedo", albedo));
        TRY(hm_instance_set_texture(context, desc.instance, "opacity", opacity));
        TRY(hm_render(device, &desc, DESC(image, .pixels = pixels, .width = 4, .height = 4), NULL));
    }
    return HM_OK;
}

/* Two triangles touch at a vertex, which is split, and the normal map needs tangents of the second UV set. */
static hm_status generate_tangents(hm_context *context) {
    static const float POSITIONS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0};
    static const float UVS[] = {0, 0, 1, 0, 0, 1, 1, 0, 0, 1};
    hm_mesh mesh;
    hm_material material;
    hm_instance instance;
    hm_scene scene;
    TRY(hm_mesh_create(context,
                       DESC(mesh_desc, .positions = POSITIONS, .uvs = UVS, .uvs1 = UVS, .vertex_count = 5,
                            .indices = (uint32_t[]){0, 1, 2, 0, 3, 4}, .index_count = 6),
                       &mesh));
    const char *text = JSON({
        "shader" : "PBR",
        "parameters" : {"normal" : {"type" : "texture", "value" : "textures/wood_normal.jpg", "uv_set" : 1}}
    });
    TRY(hm_material_load(context, DESC(load_desc, .text = text, .path = PRESETS "/a.material.json"),
                         &material));
    TRY(hm_instance_create(context, material, &instance));
    TRY(hm_scene_create(context, &scene));
    return hm_scene_add(context, scene, mesh, instance, NULL);
}

static hm_status draw_batches(hm_context *context, hm_device *device) {
    uint8_t pixels[4][4][4] = {0};
    const hm_image *image = DESC(image, .pixels = pixels, .width = 4, .height = 4);
    hm_render_desc desc = {.struct_size = sizeof desc, .batching = HM_BATCHING_ARRAYS};
    hm_material material;
    hm_mesh mesh;
    hm_scene scene;
    hm_parameter_key albedo;
    TRY(hm_parameter_lookup(context, "albedo", &albedo));
    TRY(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "Unlit"})), &material));
    TRY(hm_mesh_create(context, DESC(mesh_desc, .shape = HM_SHAPE_PLANE), &mesh));
    TRY(hm_environment_create(context, NULL, &desc.environment));
    TRY(hm_scene_create(context, &scene));
    for (uint8_t i = 0; i < 2; i++) {
        hm_instance instance;
        hm_texture texture;
        pixels[0][0][0] = i;
        TRY(hm_instance_create(context, material, &instance));
        TRY(hm_texture_create(context, DESC(texture_desc, .image = image), &texture));
        TRY(hm_instance_set_texture_at(context, instance, albedo, texture));
        TRY(hm_instance_get_texture(context, instance, "albedo", &texture));
        TRY(hm_scene_add(context, scene, mesh, instance, NULL));
    }
    TRY(hm_scene_merge(context, scene, &desc.scene));
    return hm_render(device, &desc, image, NULL);
}

/* Draws a DDS of one BC1 block, which stays compressed and feeds two parameters. */
static hm_status draw_blocks(hm_context *context, hm_device *device) {
    uint8_t file[128 + 8] = {
        'D', 'D', 'S', ' ', 124, [12] = 1, [16] = 1, [80] = 4, [84] = 'D', 'X', 'T', '1'};
    uint8_t pixels[4][4][4];
    hm_render_desc desc = {.struct_size = sizeof desc, .shape = HM_SHAPE_PLANE};
    hm_material material;
    hm_texture texture;
    TRY(hm_texture_create(context, DESC(texture_desc, .file = file, .file_size = sizeof file), &texture));
    TRY(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "Unlit"})), &material));
    TRY(hm_instance_create(context, material, &desc.instance));
    TRY(hm_instance_set_texture(context, desc.instance, "opacity", texture));
    TRY(hm_instance_set_texture(context, desc.instance, "alpha_cutoff", texture));
    TRY(hm_environment_create(context, NULL, &desc.environment));
    return hm_render(device, &desc, DESC(image, .pixels = pixels, .width = 4, .height = 4), NULL);
}

/* Draws a groove, which shades itself, at high quality. */
static hm_status draw_hollow(hm_context *context) {
    static const float POSITIONS[] = {0, -1, 0, 0, 1, 0, -1, 0, 1, 0, 1, 0, 0, -1, 0, 1, 0, 1};
    uint8_t pixels[2][2][4];
    hm_render_desc desc = {.struct_size = sizeof desc, .quality = HM_QUALITY_HIGH};
    hm_material material;
    TRY(hm_mesh_create(context, DESC(mesh_desc, .positions = POSITIONS, .vertex_count = 6), &desc.mesh));
    TRY(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "PBR"})), &material));
    TRY(hm_instance_create(context, material, &desc.instance));
    TRY(hm_environment_create(context, NULL, &desc.environment));
    hm_device *device;
    TRY(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_GL), &device));
    hm_status status = hm_render(device, &desc, DESC(image, .pixels = pixels, .width = 2, .height = 2), NULL);
    OK(hm_device_destroy(device));
    return status;
}

static hm_status run_an_engine(hm_context *context) {
    hm_device *device;
    TRY(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_GL), &device));
    hm_status status = draw_batches(context, device);
    if (status == HM_OK)
        status = draw_cutouts(context, device);
    if (status == HM_OK)
        status = draw_blocks(context, device);
    OK(hm_device_trim(device));
    OK(hm_device_destroy(device));
    return status;
}

static hm_status bake(hm_context *context) {
    float texels[2][2][4];
    hm_bake_desc desc = {.struct_size = sizeof desc, .counts_discarded = 1};
    hm_material material;
    hm_device *device;
    hm_blob json;
    TRY(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "Unlit"})), &material));
    TRY(hm_instance_create(context, material, &desc.instance));
    TRY(hm_bake_describe(context, desc.instance, &json));
    TRY(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_GL), &device));
    hm_status status = hm_bake(device, &desc, &(hm_surface_field){HM_SURFACE_FIELD_ALBEDO}, 1,
                               DESC(image, .pixels = texels, .width = 2, .height = 2, .type = HM_SAMPLE_F32));
    OK(hm_device_destroy(device));
    return status;
}

static void fail_each_allocation(hm_status (*work)(hm_context *context), hm_status usual) {
    for (long doomed = 0;; doomed++) {
        heap heap = {doomed, 0};
        hm_context *context;
        hm_status status =
            hm_context_create(DESC(context_desc, .reallocate = reallocate, .user = &heap), &context);
        if (status == HM_OK) {
            status = work(context);
            OK(hm_context_destroy(context));
        }
        CHECK(heap.live == 0);
        CHECK(status == usual || (status == HM_ERROR_OUT_OF_MEMORY && heap.until_failure < 0));
        if (heap.until_failure >= 0)
            return;
    }
}

/* With an argument, it runs only that part. */
int main(int count, char **arguments) {
    static const struct {
        const char *part;
        hm_status (*work)(hm_context *context);
        hm_status usual;
    } WORKS[] = {
        {"loading", load_and_describe, HM_OK},
        {"loading", report_errors, HM_ERROR_INVALID_DATA},
        {"loading", load_library, HM_OK},
        {"loading", list_files, HM_OK},
        {"loading", change_a_textured_parameter, HM_OK},
        {"loading", shrink, HM_OK},
        {"loading", generate_tangents, HM_OK},
        {"loading", export_shader, HM_OK},
        {"cpu", draw_on_cpu, HM_OK},
        {"driver", draw_by_driver, HM_OK},
        {"engine", run_an_engine, HM_OK},
        {"hollow", draw_hollow, HM_OK},
        {"bake", bake, HM_OK},
    };
    set_variable("HORSEMAT_COMPRESSED_TEXTURES", "1");
    size_t done = 0;
    for (size_t i = 0; i < sizeof WORKS / sizeof *WORKS; i++) {
        if (count < 2 || strcmp(arguments[1], WORKS[i].part) == 0) {
            fail_each_allocation(WORKS[i].work, WORKS[i].usual);
            done++;
        }
    }
    CHECK(done > 0);
    return 0;
}

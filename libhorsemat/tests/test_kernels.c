/* Every width of the CPU's kernels gives the same bytes. The 16 lanes are also built here without AVX-512, so
   that their logic runs on any processor. */
#define LANES 16

#include "check.h"
#include "core/cpu.h"
#include "cpu/resolve.h"
#include "cpu/shading.h"
#include "mesh/shapes.h"

enum { WIDTH = 45, HEIGHT = 38, ATLAS_WIDTH = 899, ATLAS_HEIGHT = 513 };

static const host HOST;

static image noise(uint32_t width, uint32_t height, uint32_t channels, hm_sample_type type) {
    image made = {NULL, width, height, channels, type};
    CHECK(made.pixels = host_alloc(&HOST, image_size(&made)));
    for (uint32_t i = 0, state = width; i < width * height * channels; i++)
        image_set(&made, i, (float)((state = state * 1664525 + 1013904223) >> 16) / UINT16_MAX);
    return made;
}

static gbuffer *rasterize_torus(void) {
    raster_object torus = {.block.normal_matrix = {{1, 0, 0, 1}, {0, 1}, {0, 0, 1}}};
    glm_mat4_identity(torus.block.world_from_object);
    OK(shape_create(&HOST, HM_SHAPE_TORUS, 0, &torus.mesh));
    raster_view view = {
        .objects = &torus, .object_count = 1, .material_count = 1, .width = WIDTH, .height = HEIGHT};
    glm_perspective(0.7f, 1, 1, 9, view.clip_from_world);
    glm_translate_z(view.clip_from_world, -3);
    glm_rotate_x(view.clip_from_world, 0.7f, view.clip_from_world);
    rasterizer rasterizer;
    gbuffer *gbuffer;
    OK(rasterizer_init(&rasterizer, &HOST, &view, &QUAD_SAMPLES));
    OK(gbuffer_create(&rasterizer, 0, HEIGHT, 0, &gbuffer));
    rasterizer_free(&rasterizer);
    object_release(torus.mesh);
    return gbuffer;
}

/* Gives every input a map, of each format and wrap mode in turn. */
static cpu_material map_everything(mips maps[INPUT_COUNT]) {
    cpu_material material = {.is_blended = true, .has_parallax = true};
    for (uint32_t i = 0; i < INPUT_COUNT; i++) {
        const hm_sample_type type = (hm_sample_type)(i % 3);
        maps[i] = (mips){.levels[0] = noise(20 + i, 64, i % 2 && type != HM_SAMPLE_F32 ? 1 : 4, type)};
        OK(mips_complete(&HOST, (image_request){0}, &maps[i]));
        const cpu_placement placement = {{1, 0.2f},
                                         {0, -1},
                                         0,
                                         20 + i,
                                         64,
                                         maps[i].count,
                                         .wrap = {(hm_wrap)(i % 3), (hm_wrap)(i / 3 % 3)}};
        material.inputs[i] = (cpu_input){{0.9f, 0.8f, 0.7f, 1},
                                         &maps[i],
                                         placement,
                                         i == INPUT_ALBEDO || i == INPUT_NORMAL ? -1 : 1,
                                         .is_srgb = i == INPUT_ALBEDO,
                                         .normal_matrix = {1, 0, 0, 1}};
    }
    return material;
}

typedef struct shaded_by {
    const cpu_kernels *kernels;
    const cpu_material *material;
    const cpu_lighting *lighting;
} shaded_by;

static void shade(const void *user, const gbuffer *gbuffer, size_t block, block_plane colors[4]) {
    const shaded_by *by = user;
    by->kernels->shade(by->material, by->lighting, gbuffer, block, colors);
}

static uint64_t draw(shaded_by by, const gbuffer *gbuffer, hm_tone_map tone_map) {
    uint8_t pixels[HEIGHT][WIDTH][4];
    cpu_output output = {{pixels, WIDTH, HEIGHT, 4, HM_SAMPLE_U8}, tone_map, .exposure_scale = 1};
    CHECK(output.sums = host_alloc(&HOST, 4 * gbuffer->pixel_count * sizeof(float)));
    by.kernels->resolve(&output, gbuffer, shade, &by);
    host_free(&HOST, output.sums);
    CHECK(gbuffer->block_count > 5 && pixels[0][0][3] == 0 && pixels[3 * HEIGHT / 4][WIDTH / 2][0] > 0);
    return image_hash(&output.target);
}

int main(void) {
    static const frame_block FRAME = {
        .camera_position = {0, 2, 2},
        .environment_turn = {0.6f, 0.8f},
        .environment_intensity = 1,
        .light_count = 1,
        .lights[0] = {{1, 2, 2, 1}, {4, 4, 4}, {0, 0, 0, 1}, .attenuation = {0, 0, 1}}};
    const cpu_kernels narrowed = {"16 lanes", shade_block, resolve_band};
    const cpu_kernels *others[] = {&narrowed, cpu_has_avx2() ? &CPU_KERNELS_8 : NULL,
                                   cpu_has_avx512() ? &CPU_KERNELS_16 : NULL};
    image atlas = noise(ATLAS_WIDTH, ATLAS_HEIGHT, 4, HM_SAMPLE_F32), table = noise(32, 32, 4, HM_SAMPLE_F32);
    mips maps[INPUT_COUNT];
    const cpu_material material = map_everything(maps);
    const cpu_lighting lighting = {&FRAME, &atlas, &table};
    gbuffer *gbuffer = rasterize_torus();
    for (hm_tone_map tone_map = 0; tone_map <= HM_TONE_MAP_NONE; tone_map++) {
        uint64_t expected = draw((shaded_by){&CPU_KERNELS_4, &material, &lighting}, gbuffer, tone_map);
        for (size_t i = 0; i < COUNT_OF(others); i++)
            CHECK(!others[i] ||
                  draw((shaded_by){others[i], &material, &lighting}, gbuffer, tone_map) == expected);
    }
    object_release(gbuffer);
    for (size_t i = 0; i < INPUT_COUNT; i++)
        mips_free(&HOST, &maps[i]);
    image_free(&HOST, &atlas);
    image_free(&HOST, &table);
    return 0;
}

/* Holds the helpers that the Vulkan and Direct3D 12 tests share. */
#pragma once

#include "system.h"

#include "api/devices.h"

#include <string.h>

static long allocations;

static void *count_allocation(void *user, void *memory, size_t size) {
    (void)user;
    allocations += (size != 0) - (memory != NULL);
    if (size)
        return realloc(memory, size);
    free(memory);
    return NULL;
}

/* Returns the number of allocations that a leak would raise. The context's list of materials holds weak
   references, which keep one allocation for each destroyed material until the list next fills up. */
static inline long allocations_in_use(const hm_context *context) {
    return allocations - (long)context->assets.definitions.count;
}

static hm_instance textured_instance(hm_context *context, const hm_image *image) {
    hm_material material;
    hm_instance instance;
    hm_texture texture;
    OK(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "Unlit"})), &material));
    OK(hm_instance_create(context, material, &instance));
    OK(hm_texture_create(context, DESC(texture_desc, .image = image), &texture));
    OK(hm_instance_set_texture(context, instance, "albedo", texture));
    OK(hm_texture_destroy(context, texture));
    OK(hm_material_destroy(context, material));
    return instance;
}

/* Draws with a new material and texture each time. At the largest side, those need new blocks of memory. */
enum { LARGEST_SIDE = 1024 };
static inline hm_status draw(hm_context *context, hm_device *device, uint32_t side, hm_render_stats *stats) {
    static uint8_t pixels[LARGEST_SIDE * LARGEST_SIDE * 4];
    const hm_image target = {sizeof target, pixels, side, side, 4, HM_SAMPLE_U8};
    const hm_instance instance = textured_instance(context, &target);
    hm_status status = hm_render(device, DESC(render_desc, .instance = instance), &target, stats);
    CHECK(hm_instance_destroy(context, instance) == HM_OK);
    return status;
}

/* Draws a grid of squares, each with a texture of its own, and checks that each shows its colour. */
static void draw_grid_of_textures(hm_context *context, hm_device *device, int side) {
    enum { CELL = 4 };
    static const float CORNERS[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0};
    const float clip_from_world[16] = {2 / (float)side, [5] = 2 / (float)side, [10] = -1, [15] = 1};
    const uint32_t width = (uint32_t)side * CELL;
    uint8_t(*pixels)[4] = calloc((size_t)width * width, sizeof *pixels);
    CHECK(pixels);
    hm_mesh square;
    hm_scene scene;
    OK(hm_mesh_create(context, DESC(mesh_desc, .positions = CORNERS, .vertex_count = 6), &square));
    OK(hm_scene_create(context, &scene));
    for (int i = 0; i < side * side; i++) {
        const int column = i % side, row = i / side, x = column - side / 2, y = side / 2 - 1 - row;
        uint8_t texel[4] = {(uint8_t)(2 * column), (uint8_t)(2 * row), 0, 255};
        const float transform[16] = {1, [5] = 1, [10] = 1, [12] = (float)x, (float)y, 0, 1};
        const hm_instance instance =
            textured_instance(context, DESC(image, .pixels = texel, .width = 1, .height = 1, .channels = 4));
        OK(hm_scene_add(context, scene, square, instance, transform));
        OK(hm_instance_destroy(context, instance));
    }
    hm_render_stats stats = {.struct_size = sizeof stats};
    OK(hm_render(device,
                 DESC(render_desc, .scene = scene, .batching = HM_BATCHING_NONE, .tone_map = HM_TONE_MAP_NONE,
                      .camera_position = {0, 0, 1}, .clip_from_world = clip_from_world),
                 DESC(image, .pixels = pixels, .width = width, .height = width), &stats));
    CHECK(stats.device_objects > (uint32_t)(side * side));
    for (int i = 0; i < side * side; i++) {
        const uint8_t *shown = pixels[(i / side * CELL + CELL / 2) * width + i % side * CELL + CELL / 2];
        CHECK(shown[0] == 2 * (i % side) && shown[1] == 2 * (i / side));
    }
    free(pixels);
    OK(hm_scene_destroy(context, scene));
    OK(hm_mesh_destroy(context, square));
}

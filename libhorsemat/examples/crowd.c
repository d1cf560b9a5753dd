/* Draws 10,000 cubes with 100 materials, and prints each frame's draw calls and uploads: crowd [OUT.png] */
#include <horsemat.h>
#include <stdio.h>
#include <stdlib.h>

enum { ACROSS = 100, SIDE = 512 };

static void check(hm_status status) {
    if (status != HM_OK) {
        (void)fprintf(stderr, "%s\n", hm_error_message());
        exit(1);
    }
}

/* Adds a row of cubes that share one instance. The scene keeps the instance alive, so its handle can be
   destroyed. */
static void add_row(hm_context *context, hm_scene scene, hm_mesh cube, hm_material material, int row) {
    const float along = (float)row / ACROSS, color[] = {along, 0.5f, 1 - along};
    hm_instance instance;
    check(hm_instance_create(context, material, &instance));
    check(hm_instance_set_srgb(context, instance, "albedo", color, 3));
    check(hm_instance_set_float(context, instance, "roughness", along));
    for (int column = 0; column < ACROSS; column++) {
        const float x = 3 * (float)column, y = 3 * (float)row;
        const float transform[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, 0, 1};
        check(hm_scene_add(context, scene, cube, instance, transform));
    }
    check(hm_instance_destroy(context, instance));
}

int main(int count, char **arguments) {
    hm_context *context;
    hm_device *device;
    hm_material material;
    hm_mesh cube;
    hm_render_desc frame = {.struct_size = sizeof frame};
    check(hm_context_create(NULL, &context));
    check(hm_device_create(context, &(hm_device_desc){sizeof(hm_device_desc), .backend = HM_BACKEND_GL},
                           &device));
    check(hm_material_load(context, &(hm_load_desc){sizeof(hm_load_desc), .text = "{\"shader\": \"PBR\"}"},
                           &material));
    check(hm_mesh_create(context, &(hm_mesh_desc){sizeof(hm_mesh_desc), .shape = HM_SHAPE_CUBE}, &cube));
    check(hm_scene_create(context, &frame.scene));
    for (int row = 0; row < ACROSS; row++)
        add_row(context, frame.scene, cube, material, row);

    static unsigned char pixels[SIDE][SIDE][4];
    const hm_image image = {.struct_size = sizeof image, .pixels = pixels, .width = SIDE, .height = SIDE};
    for (int number = 1; number <= 2; number++) {
        hm_render_stats stats = {.struct_size = sizeof stats};
        check(hm_render(device, &frame, &image, &stats));
        printf("frame %d: %u draw calls, %lu bytes of materials\n", number, stats.draw_calls,
               (unsigned long)stats.material_bytes_uploaded);
    }
    if (count > 1)
        check(hm_image_save(context, &image, arguments[1]));
    check(hm_device_destroy(device));
    check(hm_context_destroy(context));
    return 0;
}

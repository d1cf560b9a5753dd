/* Draws the bundled materials, so that platforms can be compared: draw_presets cpu|gl|vulkan|d3d12 LIBRARY
   FOLDER The CPU backend skips those that it cannot draw. */
#include "check.h"

#include <string.h>

enum { SIDE = 128 };

static hm_backend backend_named(const char *name) {
    if (strcmp(name, "gl") == 0)
        return HM_BACKEND_GL;
    if (strcmp(name, "d3d12") == 0)
        return HM_BACKEND_D3D12;
    return strcmp(name, "vulkan") == 0 ? HM_BACKEND_VULKAN : HM_BACKEND_CPU;
}

int main(int count, char **arguments) {
    static uint8_t pixels[SIDE][SIDE][4];
    const hm_image *image = DESC(image, .pixels = pixels, .width = SIDE, .height = SIDE);
    CHECK(count == 4);
    const hm_backend backend = backend_named(arguments[1]);
    hm_context *context;
    hm_device *device;
    hm_library library;
    size_t materials;
    OK(hm_context_create(NULL, &context));
    OK(hm_device_create(context, DESC(device_desc, .backend = backend), &device));
    OK(hm_library_load(context, DESC(load_desc, .path = arguments[2]), &library));
    OK(hm_library_count(context, library, &materials));
    for (size_t i = 0; i < materials; i++) {
        hm_library_entry entry = {.struct_size = sizeof entry};
        hm_material material;
        hm_instance instance;
        OK(hm_library_get(context, library, i, &entry));
        OK(hm_library_find(context, library, entry.key, &material, NULL));
        OK(hm_instance_create(context, material, &instance));
        hm_status status = hm_render(device, DESC(render_desc, .instance = instance), image, NULL);
        if (status == HM_ERROR_UNSUPPORTED && backend == HM_BACKEND_CPU)
            continue;
        OK(status);
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/%s-%s.png", arguments[3], arguments[1], entry.key);
        OK(hm_image_save(context, image, path));
    }
    OK(hm_context_destroy(context));
    return 0;
}

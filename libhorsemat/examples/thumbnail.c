/* Loads a material and writes its thumbnail:

       cc thumbnail.c $(pkg-config --cflags --libs horsemat) -o thumbnail
       ./thumbnail copper.material.json copper.png */
#include <horsemat.h>

#include <stdio.h>

enum { SIZE = 256 };

static hm_status draw(hm_context *context, hm_device *device, const char *source, const char *target) {
    static uint8_t pixels[SIZE][SIZE][4];
    hm_image image = {.struct_size = sizeof image, .pixels = pixels, .width = SIZE, .height = SIZE};
    hm_load_desc load = {.struct_size = sizeof load, .path = source};
    hm_render_desc render = {.struct_size = sizeof render};
    hm_material material;

    hm_status status = hm_material_load(context, &load, &material);
    if (status == HM_OK)
        status = hm_instance_create(context, material, &render.instance);
    if (status == HM_OK)
        status = hm_render(device, &render, &image, NULL);
    if (status == HM_OK)
        status = hm_image_save(context, &image, target);
    return status;
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: %s MATERIAL PNG\n", arguments[0]);
        return 2;
    }
    hm_context *context = NULL;
    hm_device *device = NULL;
    hm_status status = hm_context_create(NULL, &context);
    if (status == HM_OK)
        status = hm_device_create(context, NULL, &device);
    if (status == HM_OK)
        status = draw(context, device, arguments[1], arguments[2]);
    if (status != HM_OK)
        fprintf(stderr, "%s\n", hm_error_message());

    hm_device_destroy(device);
    hm_context_destroy(context); /* this also destroys every handle */
    return status != HM_OK;
}

/* Tests that a load with a boundary reads nothing outside it. */
#include "system.h"

#include <string.h>

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Loads a material file, and returns whether it was refused for lying outside the boundary. */
static int is_refused(hm_context *context, hm_boundary boundary, const char *text) {
    hm_material material;
    write_file("mod/m.material.json", text);
    const hm_load_desc *desc = DESC(load_desc, .path = "mod/m.material.json", .boundary = boundary);
    if (hm_material_load(context, desc, &material) == HM_OK)
        return 0;
    CHECK(strstr(hm_error_message(), "outside the sources"));
    return 1;
}

static void check_only_narrow_refuses(hm_context *context, hm_boundary narrow, hm_boundary wide,
                                      const char *text) {
    CHECK(!is_refused(context, (hm_boundary){0}, text));
    CHECK(!is_refused(context, wide, text));
    CHECK(is_refused(context, narrow, text));
}

int main(void) {
    char folder[] = "boundary-XXXXXX";
    enter_new_folder(folder);
    make_folder("mod");
    make_folder("mod2");
    write_file("mod2/a.png", "");
    write_file("mod2/a.glsl", "");
    write_file("mod2/a.material.json", JSON({"shader" : "PBR"}));
    write_file("mod/s.matershader", "Common {\n#include \"../mod2/a.glsl\"\n} Surface {}");

    hm_context *context;
    hm_boundary narrow, wide;
    OK(hm_context_create(NULL, &context));
    OK(hm_boundary_create(context, (const char *[]){"mod", "absent"}, 2, &narrow));
    OK(hm_boundary_create(context, (const char *[]){"mod/", "mod/../mod2"}, 2, &wide));
    const char *const documents[] = {
        JSON({"parent" : "../mod2/a.material.json"}),
        JSON({"shader" : "s.matershader"}),
        JSON({"shader" : "PBR", "parameters" : {"albedo" : {"type" : "texture", "value" : "../mod2/a.png"}}}),
    };
    for (size_t i = 0; i < sizeof documents / sizeof *documents; i++)
        check_only_narrow_refuses(context, narrow, wide, documents[i]);
#ifndef _WIN32 /* on Windows a link needs a privilege, and Wine 8 cannot create one */
    CHECK(symlink("../mod2/a.png", "mod/link.png") == 0);
    check_only_narrow_refuses(
        context, narrow, wide,
        JSON({"shader" : "PBR", "parameters" : {"albedo" : {"type" : "texture", "value" : "link.png"}}}));
#endif
    hm_material material;
    FAILS(hm_material_load(context, DESC(load_desc, .path = "mod2/a.material.json", .boundary = narrow),
                           &material),
          NOT_FOUND);
    OK(hm_boundary_destroy(context, narrow));
    FAILS(hm_material_load(context, DESC(load_desc, .path = "mod/m.material.json", .boundary = narrow),
                           &material),
          INVALID_HANDLE);
    hm_context_destroy(context);
    return 0;
}

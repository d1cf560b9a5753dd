/* Edits the files in a host's pack while two threads draw. It is also run under ThreadSanitizer. */
#include "check.h"

#include "core/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#define SHADER(properties, factor)                                                                       \
    "Properties { " properties " [Map] tint (Color) = (1, 1, 1) } "                                      \
    "Common {\n#include \"../shared/./gain.glsl\"\n} FragmentShader { outputColor = get_tint() * own * " \
    "GAIN * " factor "; }"
#define HDR_FILE(red) "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n" red "\x80\x80\x81" /* 0x80 is 1 */

enum { MATERIAL, PARENT, PROGRAM, INCLUDE, TEXTURE };

static pthread_mutex_t pack_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *path, *contents;
    uint64_t version;
} pack[] = {
    {"pack/a/m.material.json", JSON({"parent" : "base.material.json"}), 0},
    {"pack/a/base.material.json", JSON({"shader" : "s.matershader"}), 0},
    {"pack/a/s.matershader", SHADER("own (Float) = 1", "1.0"), 0},
    {"pack/shared/gain.glsl", "const float GAIN = 1.0;", 0},
    {"pack/a/t.hdr", HDR_FILE("\x40"), 0},
};

static int read_file(void *user, const char *path, void *bytes, size_t size) {
    int is_found = 0;
    pthread_mutex_lock(&pack_lock);
    for (size_t i = 0; i < COUNT_OF(pack); i++) {
        if (strcmp(path, pack[i].path) != 0)
            continue;
        is_found = !bytes || size == strlen(pack[i].contents);
        if (bytes && is_found)
            memcpy(bytes, pack[i].contents, size);
        if (!bytes)
            memcpy(user, (uint64_t[]){strlen(pack[i].contents), pack[i].version}, 2 * sizeof(uint64_t));
    }
    pthread_mutex_unlock(&pack_lock);
    return is_found;
}

static int find_file(void *user, const char *path, uint64_t *size, uint64_t *version) {
    uint64_t facts[2] = {0};
    int is_found = read_file(facts, path, user, 0);
    *size = facts[0], *version = facts[1];
    return is_found;
}

static hm_context *context;
static hm_device *device;
static hm_render_desc desc = {.struct_size = sizeof desc, .shape = HM_SHAPE_PLANE};
static atomic_bool is_done;

static float draw_red(void) {
    float pixels[3][3][4];
    OK(hm_render(device, &desc, DESC(image, .pixels = pixels, .width = 3, .height = 3, .type = HM_SAMPLE_F32),
                 NULL));
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    return pixels[1][1][0];
}

static void *keep_drawing(void *unused) {
    while (!is_done)
        CHECK(draw_red() > 0);
    return unused;
}

/* Draws until the edit shows or, if `red` is what shows already, until it is reported. */
static void edit(size_t file, const char *contents, float red) {
    hm_report report;
    size_t count = 0;
    bool is_broken = draw_red() == red;
    OK(hm_report_create(context, &report));
    pthread_mutex_lock(&pack_lock);
    pack[file].contents = contents;
    pack[file].version++;
    pthread_mutex_unlock(&pack_lock);
    for (int tries = 0; is_broken ? count == 0 : draw_red() != red; tries++) {
        OK(hm_reload_apply(context, report, NULL));
        OK(hm_report_count(context, report, &count));
        CHECK(tries < 20000 && (!is_broken || draw_red() == red));
    }
    OK(hm_report_destroy(context, report));
}

/* The CPU backend rasterises the halves of a scene on two threads. */
static void draw_scene(void) {
    static const float CORNERS[] = {-9, -9, 0, 9, -9, 0, 0, 9, 0};
    float pixels[16][16][4];
    hm_device *cpu;
    hm_material material;
    hm_instance instance;
    hm_mesh mesh;
    hm_scene scene;
    static const char UNLIT[] = JSON({"shader" : "Unlit"});
    OK(hm_material_load(context, DESC(load_desc, .text = UNLIT), &material));
    OK(hm_instance_create(context, material, &instance));
    OK(hm_mesh_create(context, DESC(mesh_desc, .positions = CORNERS, .vertex_count = 3), &mesh));
    OK(hm_scene_create(context, &scene));
    for (int i = 0; i < 2; i++)
        OK(hm_scene_add(context, scene, mesh, instance, NULL));
    OK(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_CPU), &cpu));
    OK(hm_render(
        cpu, DESC(render_desc, .scene = scene, .environment = desc.environment, .camera_position = {0, 0, 1}),
        DESC(image, .pixels = pixels, .width = 16, .height = 16, .type = HM_SAMPLE_F32), NULL));
    CHECK(pixels[0][0][3] == 1 && pixels[15][15][3] == 1);
    OK(hm_device_destroy(cpu));
}

int main(void) {
    hm_material material;
    pthread_t other;
    hm_parameter_key own;
    float kept;
    OK(hm_context_create(DESC(context_desc, .find_file = find_file, .read_file = read_file), &context));
    OK(hm_material_load(context, DESC(load_desc, .path = pack[MATERIAL].path), &material));
    OK(hm_instance_create(context, material, &desc.instance));
    OK(hm_environment_create(context, NULL, &desc.environment));
    OK(hm_parameter_lookup(context, "own", &own));
    OK(hm_instance_set_floats_at(context, desc.instance, own, &(float){0.5f}, 1));
    OK(hm_device_create(context, NULL, &device));
    OK(hm_reload_start(context, 2));
    CHECK(pthread_create(&other, NULL, keep_drawing, NULL) == 0);

    edit(INCLUDE, "const float GAIN = ;", 0.5f);
    edit(INCLUDE, "const float GAIN = 2.0;", 1);
    edit(PROGRAM, "Properties {", 1);
    edit(PROGRAM, SHADER("before (Vector3) = (0, 0, 0) own (Float) = 7", "4.0"), 4);
    edit(PARENT, JSON({
             "shader" : "s.matershader",
             "parameters" : {"tint" : {"type" : "color", "value" : [ 3, 0, 0 ]}}
         }),
         12);
    edit(MATERIAL, "{", 12);
    edit(MATERIAL, JSON({
             "parent" : "base.material.json",
             "parameters" : {"tint" : {"type" : "texture", "value" : "t.hdr"}}
         }),
         2);
    edit(TEXTURE, "#?RADIANCE\n", 2);
    edit(TEXTURE, HDR_FILE("\x20"), 1);

    OK(hm_instance_get_floats_at(context, desc.instance, own, &kept, 1));
    CHECK(kept == 0.5f);
    draw_scene();
    is_done = true;
    pthread_join(other, NULL);
    OK(hm_device_destroy(device));
    OK(hm_context_destroy(context));
    return 0;
}

/* Holds another thread in the middle of slow work, and draws a frame meanwhile. If that work held the
   context's lock, the frame would never end. It is also run under ThreadSanitizer. */
#include "check.h"

#include "api/devices.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The shader's two maps read one image, so that the variant which is compiled again has a shared sampler. */
#define SHADER(first, red)                                                               \
    "Properties { " first " [Map] a (Float) = 1 [Map] b (Float) = 1 } FragmentShader { " \
    "outputColor = vec4(" red " * get_a() * get_b(), 0.0, 0.0, 1.0); }"

enum { SECONDS_UNTIL_DEADLOCK = 120 };

static const char *const SHADERS[] = {SHADER("", "1.0"), SHADER("[Map] c (Float) = 1", "2.0"),
                                      SHADER("", "3.0")};
static atomic_size_t shader_version;
static atomic_bool is_gate_closed;
static sem_t arrived, released;

static hm_context *context;
static hm_device *device;
static hm_render_desc desc = {.struct_size = sizeof desc, .shape = HM_SHAPE_PLANE};
static const gpu_api *real_api;

static void pass_gate(void) {
    if (!atomic_exchange(&is_gate_closed, false))
        return;
    sem_post(&arrived);
    sem_wait(&released);
}

static const char *find_text(const char *path, size_t version) {
    if (strcmp(path, "pack/m.material.json") == 0)
        return JSON({"shader" : "s.matershader"});
    return strcmp(path, "pack/s.matershader") == 0 ? SHADERS[version] : NULL;
}

/* Serves the pack, and stops at the gate when a library reads one of its materials from disk. */
static int find_file(void *user, const char *path, uint64_t *size, uint64_t *version) {
    (void)user;
    if (strstr(path, "gold.material.json"))
        pass_gate();
    const char *text = find_text(path, *version = shader_version);
    *size = text ? strlen(text) : 0;
    return text != NULL;
}

static int read_file(void *user, const char *path, void *bytes, size_t size) {
    (void)user;
    const char *text = find_text(path, shader_version);
    memcpy(bytes, text, MIN(size, strlen(text)));
    return size == strlen(text);
}

static hm_status compile_after_gate(gpu *gpu, const gpu_program_desc *program_desc, gpu_program *program) {
    pass_gate();
    return real_api->program_compile(gpu, program_desc, program);
}

static float draw_red(hm_render_stats *stats) {
    float pixels[3][3][4];
    OK(hm_render(device, &desc, DESC(image, .pixels = pixels, .width = 3, .height = 3, .type = HM_SAMPLE_F32),
                 stats));
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL); /* so that others get their turn at the lock */
    return pixels[1][1][0];
}

static void *load_presets(void *load_desc) {
    hm_library library;
    hm_material gold;
    OK(hm_library_load(context, load_desc, &library));
    OK(hm_library_find(context, library, "gold", &gold, NULL));
    OK(hm_material_destroy(context, gold));
    return NULL;
}

/* The call's arguments may even be destroyed while it runs. */
static void test_a_frame_is_drawn_while_a_library_loads(void) {
    hm_load_desc load = {.struct_size = sizeof load, .path = PRESETS};
    pthread_t loader;
    OK(hm_report_create(context, &load.report));
    OK(hm_boundary_create(context, &load.path, 1, &load.boundary));
    is_gate_closed = true;
    CHECK(pthread_create(&loader, NULL, load_presets, &load) == 0);
    sem_wait(&arrived);
    CHECK(draw_red(NULL) == 1);
    OK(hm_report_destroy(context, load.report));
    OK(hm_boundary_destroy(context, load.boundary));
    sem_post(&released);
    CHECK(draw_red(NULL) == 1);
    pthread_join(loader, NULL);
}

static void edit_and_wait_at_gate(void) {
    is_gate_closed = true;
    shader_version++;
    sem_wait(&arrived);
}

static void test_a_frame_is_drawn_while_a_reload_compiles(void) {
    edit_and_wait_at_gate();
    CHECK(draw_red(NULL) == 1);
    sem_post(&released);
    for (size_t changed = 0; !changed;) {
        CHECK(draw_red(NULL) == 1);
        OK(hm_reload_apply(context, (hm_report){0}, &changed));
    }
    hm_render_stats stats = {.struct_size = sizeof stats};
    CHECK(draw_red(&stats) == 2 && stats.programs_compiled == 0);
}

static void test_a_device_is_destroyed_while_a_reload_compiles(void) {
    edit_and_wait_at_gate();
    sem_post(&released);
    OK(hm_device_destroy(device));
}

static void set_up(hm_backend backend) {
    hm_material material;
    hm_texture white;
    OK(hm_context_create(DESC(context_desc, .find_file = find_file, .read_file = read_file), &context));
    OK(hm_material_load(context, DESC(load_desc, .path = "pack/m.material.json"), &material));
    OK(hm_instance_create(context, material, &desc.instance));
    const hm_image *texel = DESC(image, .pixels = (uint8_t[]){255, 255, 255, 255}, .width = 1, .height = 1);
    OK(hm_texture_create(context, DESC(texture_desc, .image = texel), &white));
    OK(hm_instance_set_texture(context, desc.instance, "a", white));
    OK(hm_instance_set_texture(context, desc.instance, "b", white));
    OK(hm_environment_create(context, NULL, &desc.environment));
    OK(hm_device_create(context, DESC(device_desc, .backend = backend), &device));
}

/* The one argument may be "vulkan". */
int main(int count, char **arguments) {
#ifndef _WIN32 /* on Windows, only CTest's time limit catches a hang */
    alarm(SECONDS_UNTIL_DEADLOCK);
#endif
    CHECK(sem_init(&arrived, 0, 0) == 0 && sem_init(&released, 0, 0) == 0);
    set_up(count > 1 && strcmp(arguments[1], "vulkan") == 0 ? HM_BACKEND_VULKAN : HM_BACKEND_GL);
    real_api = device->gpu->api;
    gpu_api gated = *real_api;
    gated.program_compile = compile_after_gate;
    device->gpu->api = &gated;

    test_a_frame_is_drawn_while_a_library_loads();
    OK(hm_reload_start(context, 2));
    test_a_frame_is_drawn_while_a_reload_compiles();
    test_a_device_is_destroyed_while_a_reload_compiles();
    OK(hm_context_destroy(context));
    return 0;
}

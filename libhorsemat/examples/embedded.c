/* A minimal engine: it owns the window, the OpenGL context and the mesh, and draws with a horsemat material.
   Edit the material while it runs to see hot reload.

       embedded MATERIAL [FRAMES] */
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>
#include <horsemat.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(hm_status status) {
    if (status != HM_OK) {
        (void)fprintf(stderr, "%s\n", hm_error_message());
        exit(1);
    }
}

static void print_log(void *user, hm_severity severity, const char *message) {
    (void)user, (void)severity;
    (void)fprintf(stderr, "%s\n", message);
}

static GLFWwindow *open_window(void) {
    if (!glfwInit())
        return NULL;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *window = glfwCreateWindow(512, 512, "embedded", NULL, NULL);
    glfwMakeContextCurrent(window);
    return window;
}

/* Creates a quad with only positions and UVs. The other attributes default to a normal of +Z, a tangent of +X
   and a white colour. */
static GLuint make_tile(void) {
    static const float POSITIONS[] = {-1, -1, 1, -1, -1, 1, 1, 1}, UVS[] = {0, 1, 1, 1, 0, 0, 1, 0};
    GLuint tile, buffers[2];
    glGenVertexArrays(1, &tile);
    glBindVertexArray(tile);
    glGenBuffers(2, buffers);
    for (GLuint i = 0; i < 2; i++) {
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
        glBufferData(GL_ARRAY_BUFFER, sizeof UVS, i ? UVS : POSITIONS, GL_STATIC_DRAW);
        glEnableVertexAttribArray(i ? 3 : 0);
        glVertexAttribPointer(i ? 3 : 0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    }
    return tile;
}

static void draw(hm_device *device, hm_instance instance, GLuint tile, float seconds) {
    /* The camera is at (0, 0, 4), and looks along -Z. */
    static const float CLIP_FROM_WORLD[16] = {[0] = 3, [5] = 3, [10] = -1, [11] = -1, [14] = 3.8f, [15] = 4};
    const float angle = 0.8f * sinf(seconds), c = cosf(angle), s = sinf(angle);
    const float transform[16] = {c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, 0, 0, 0, 1};
    const hm_render_desc frame = {sizeof frame, .clip_from_world = CLIP_FROM_WORLD,
                                  .camera_position = {0, 0, 4}, .time = seconds,
                                  .loading = HM_LOADING_BACKGROUND};
    glClearColor(0.1f, 0.1f, 0.12f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    check(hm_frame_begin(device, &frame)); /* the camera and the lights */
    check(hm_bind(device, instance, transform));
    glBindVertexArray(tile);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    check(hm_frame_end(device, NULL));
}

int main(int count, char **arguments) {
    GLFWwindow *window = count > 1 ? open_window() : NULL;
    if (!window) {
        (void)fprintf(stderr, "usage, with a display: embedded MATERIAL [FRAMES]\n");
        return 2;
    }
    hm_context *context;
    hm_device *device;
    hm_material material;
    hm_instance instance;
    check(hm_context_create(&(hm_context_desc){sizeof(hm_context_desc), .log = print_log}, &context));
    check(hm_device_create(
        context, &(hm_device_desc){sizeof(hm_device_desc), .gl_loader = glfwGetProcAddress}, &device));
    check(hm_material_load(context, &(hm_load_desc){sizeof(hm_load_desc), .path = arguments[1]}, &material));
    check(hm_instance_create(context, material, &instance));
    check(hm_reload_start(context, 0));

    GLuint tile = make_tile();
    const long frame_count = count > 2 ? strtol(arguments[2], NULL, 10) : LONG_MAX;
    for (long number = 0; number < frame_count && !glfwWindowShouldClose(window); number++) {
        int width, height;
        unsigned char middle[4];
        glfwGetFramebufferSize(window, &width, &height);
        glViewport(0, 0, width, height);
        check(hm_reload_apply(context, (hm_report){0}, NULL));
        draw(device, instance, tile, (float)glfwGetTime());
        if (number == frame_count - 1) {
            glReadPixels(width / 2, height / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, middle);
            printf("the middle is %d %d %d\n", middle[0], middle[1], middle[2]);
        }
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    check(hm_device_destroy(device));
    check(hm_context_destroy(context));
    glfwTerminate();
    return 0;
}

/* Tests a host that has its own OpenGL context, and changes every state that it can between our calls. */
#include "check.h"

#include "api/devices.h"
#include "gpu/gl/gl_context.h"
#include "gpu/gl/gl_state.h"

#include <string.h>

enum { SIDE = 32 };

typedef uint8_t rgba_image[SIDE][SIDE][4];

static gl_context *own_context;
static GladGLContext gl;
static GLuint framebuffer, quad, junk[2];

/* This camera looks straight down Z, with -1 to 1 filling the image. */
static const float CLIP[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -0.1f, 0, 0, 0, 0, 1};

static hm_function find(const char *name) {
    return own_context->find(own_context, name);
}

static void make_own_objects(void) {
    static const float CORNERS[4][5] = {
        {-1, -1, 0, 0, 1}, {1, -1, 0, 1, 1}, {-1, 1, 0, 0, 0}, {1, 1, 0, 1, 0}};
    GLuint targets[2], vertices;
    gl.GenFramebuffers(1, &framebuffer);
    gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    gl.GenRenderbuffers(2, targets);
    for (size_t i = 0; i < 2; i++) {
        gl.BindRenderbuffer(GL_RENDERBUFFER, targets[i]);
        gl.RenderbufferStorage(GL_RENDERBUFFER, i ? GL_DEPTH_COMPONENT24 : GL_RGBA8, SIDE, SIDE);
        gl.FramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                   GL_RENDERBUFFER, targets[i]);
    }
    gl.Viewport(0, 0, SIDE, SIDE);
    gl.GenVertexArrays(1, &quad);
    gl.BindVertexArray(quad);
    gl.GenBuffers(1, &vertices);
    gl.BindBuffer(GL_ARRAY_BUFFER, vertices);
    gl.BufferData(GL_ARRAY_BUFFER, sizeof CORNERS, CORNERS, GL_STATIC_DRAW);
    gl.EnableVertexAttribArray(0);
    gl.EnableVertexAttribArray(3);
    gl.VertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof *CORNERS, NULL);
    gl.VertexAttribPointer(3, 2, GL_FLOAT, GL_FALSE, sizeof *CORNERS,
                           (void *)12); /* NOLINT(performance-no-int-to-ptr) */
    gl.GenBuffers(1, &junk[0]);
    gl.GenTextures(1, &junk[1]);
    gl.BindBuffer(GL_UNIFORM_BUFFER, junk[0]);
    gl.BufferData(GL_UNIFORM_BUFFER, 1024, NULL, GL_STATIC_DRAW);
}

/* Changes the states that a bound material must set for itself, and those that uploads depend on. */
static void dirty_bindings(void) {
    gl.UseProgram(0);
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, junk[0]);
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, junk[0]);
    gl.PixelStorei(GL_UNPACK_ROW_LENGTH, 3);
    gl.PixelStorei(GL_PACK_SKIP_ROWS, 2);
    for (GLuint i = 0; i < 8; i++) {
        gl.BindBufferRange(GL_UNIFORM_BUFFER, i, junk[0], 256, 64);
        gl.ActiveTexture(GL_TEXTURE0 + i);
        gl.BindTexture(GL_TEXTURE_2D, junk[1]);
    }
    gl.Enable(GL_BLEND);
    gl.BlendEquation(GL_MIN);
    gl.BlendFunc(GL_ZERO, GL_ZERO);
    gl.Enable(GL_CULL_FACE);
    gl.CullFace(GL_FRONT_AND_BACK);
    gl.FrontFace(GL_CW);
    gl.DepthFunc(GL_NEVER);
    gl.DepthMask(GL_FALSE);
    gl.VertexAttrib4f(5, 0, 0, 0, 0);
}

static void dirty_everything(void) {
    const GLenum harmful[] = {GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP, GL_PRIMITIVE_RESTART,
                              GL_CLIP_DISTANCE0};
    dirty_bindings();
    for (size_t i = 0; i < COUNT_OF(harmful); i++)
        gl.Enable(harmful[i]);
    if (gl.ARB_clip_control)
        gl.ClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    gl.Scissor(0, 0, 1, 1);
    gl.LogicOp(GL_CLEAR);
    gl.ColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    gl.PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    gl.ClearColor(1, 0, 1, 1);
}

/* The state is queried from the driver directly, and not through the code under test. */
static void snapshot(GLint values[64]) {
    const GLenum names[] = {GL_CURRENT_PROGRAM,
                            GL_VERTEX_ARRAY_BINDING,
                            GL_ARRAY_BUFFER_BINDING,
                            GL_ELEMENT_ARRAY_BUFFER_BINDING,
                            GL_UNIFORM_BUFFER_BINDING,
                            GL_PIXEL_UNPACK_BUFFER_BINDING,
                            GL_PIXEL_PACK_BUFFER_BINDING,
                            GL_UNPACK_ROW_LENGTH,
                            GL_UNPACK_ALIGNMENT,
                            GL_PACK_SKIP_ROWS,
                            GL_ACTIVE_TEXTURE,
                            GL_TEXTURE_BINDING_2D,
                            GL_SAMPLER_BINDING,
                            GL_DRAW_FRAMEBUFFER_BINDING,
                            GL_READ_FRAMEBUFFER_BINDING,
                            GL_BLEND,
                            GL_BLEND_EQUATION_RGB,
                            GL_BLEND_SRC_RGB,
                            GL_CULL_FACE_MODE,
                            GL_FRONT_FACE,
                            GL_DEPTH_TEST,
                            GL_DEPTH_FUNC,
                            GL_DEPTH_WRITEMASK,
                            GL_SCISSOR_TEST,
                            GL_RASTERIZER_DISCARD,
                            GL_COLOR_LOGIC_OP,
                            GL_DITHER,
                            GL_POLYGON_MODE};
    memset(values, 0, 64 * sizeof *values);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        gl.GetIntegerv(names[i], values + i);
    if (gl.ARB_clip_control)
        gl.GetIntegerv(GL_CLIP_ORIGIN, values + 31);
    gl.GetIntegerv(GL_VIEWPORT, values + 32);
    gl.GetIntegerv(GL_COLOR_WRITEMASK, values + 36);
    gl.GetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, 1, values + 40);
    gl.GetIntegeri_v(GL_UNIFORM_BUFFER_START, 1, values + 41);
    gl.GetVertexAttribiv(5, GL_CURRENT_VERTEX_ATTRIB, values + 42);
    gl.ActiveTexture(GL_TEXTURE4);
    gl.GetIntegerv(GL_TEXTURE_BINDING_2D, values + 46);
    gl.ActiveTexture(GL_TEXTURE7);
}

static void check_state(const GLint before[64]) {
    GLint after[64];
    snapshot(after);
    CHECK(memcmp(before, after, sizeof after) == 0 && gl.GetError() == GL_NO_ERROR);
}

/* Checks the framebuffer, whose rows go up, and clears it. */
static void check_image(rgba_image expected, int tolerance) {
    rgba_image seen;
    gl_transfer_state unused;
    gl_state_prepare_transfers(&gl, &unused);
    gl_state_prepare_drawing(&gl);
    gl.ReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, seen);
    for (size_t i = 0; expected && i < sizeof seen; i++)
        CHECK(abs(seen[SIDE - 1 - i / 4 / SIDE][i / 4 % SIDE][i % 4] -
                  expected[i / 4 / SIDE][i / 4 % SIDE][i % 4]) <= tolerance);
    gl.DepthMask(GL_TRUE);
    gl.Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

static void test_all_three_ways_give_one_image(hm_device *device, hm_render_desc desc, rgba_image expected) {
    GLint before[64];
    rgba_image offscreen;
    hm_render_stats stats = {.struct_size = sizeof stats};
    check_image(NULL, 0);
    dirty_everything();
    snapshot(before);
    OK(hm_render(device, &desc, DESC(image, .pixels = offscreen, .width = SIDE, .height = SIDE), NULL));
    CHECK(memcmp(offscreen, expected, sizeof offscreen) == 0);
    check_state(before);
    OK(hm_submit(device, &desc, &stats));
    CHECK(stats.draw_calls == 1 && stats.material_bytes_uploaded == 0);
    check_state(before);
    check_image(expected, 2);

    dirty_bindings();
    snapshot(before);
    OK(hm_frame_begin(device, &desc));
    FAILS(hm_submit(device, &desc, NULL), INVALID_ARGUMENT);
    OK(hm_bind(device, desc.instance, NULL));
    dirty_bindings();
    OK(hm_bind(device, desc.instance, NULL));
    gl.DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    OK(hm_frame_end(device, &stats));
    FAILS(hm_bind(device, desc.instance, NULL), INVALID_ARGUMENT);
    check_state(before);
    check_image(expected, 2);
}

static void test_the_hosts_own_texture(hm_context *context, hm_device *device, hm_render_desc desc) {
    GLuint name;
    hm_texture texture;
    rgba_image expected;
    gl.GenTextures(1, &name);
    gl.BindTexture(GL_TEXTURE_2D, name);
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, 1, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                  (uint8_t[]){200, 100, 0, 255, 0, 50, 0, 255});
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    OK(hm_texture_create(context, DESC(texture_desc, .native = name), &texture));
    OK(hm_instance_set_texture(context, desc.instance, "albedo", texture));
    for (size_t i = 0; i < sizeof expected; i++)
        expected[i / 4 / SIDE][i / 4 % SIDE][i % 4] =
            (i < sizeof expected / 2 ? (uint8_t[]){200, 100, 0, 255} : (uint8_t[]){0, 50, 0, 255})[i % 4];
    desc.view = HM_VIEW_ALBEDO;
    OK(hm_submit(device, &desc, NULL));
    check_image(expected, 1);
    OK(hm_device_trim(device));
    CHECK(gl.IsTexture(name));
}

static void test_linear_light_is_encoded_by_the_hosts_framebuffer(hm_context *context, hm_render_desc desc) {
    GLuint target;
    hm_device *device;
    hm_material material;
    uint8_t seen[4];
    gl.GenRenderbuffers(1, &target);
    gl.BindRenderbuffer(GL_RENDERBUFFER, target);
    gl.RenderbufferStorage(GL_RENDERBUFFER, GL_SRGB8_ALPHA8, SIDE, SIDE);
    gl.FramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    gl.Enable(GL_FRAMEBUFFER_SRGB);
    OK(hm_material_load(context, DESC(load_desc, .text = JSON({"shader" : "Unlit"})), &material));
    OK(hm_instance_create(context, material, &desc.instance));
    OK(hm_instance_set_floats(context, desc.instance, "albedo", (float[]){0.5f, 0.5f, 0.5f}, 3));
    OK(hm_device_create(context, DESC(device_desc, .gl_loader = find, .leaves_state = 1), &device));
    desc.linear_output = 1;
    OK(hm_submit(device, &desc, NULL));
    gl.Disable(GL_FRAMEBUFFER_SRGB);
    gl.ReadPixels(SIDE / 2, SIDE / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, seen);
    CHECK(abs(seen[0] - 188) <= 1);
    OK(hm_device_destroy(device));
}

int main(void) {
    const host plain = {0};
    const char *platform;
    hm_context *context;
    hm_material material;
    hm_device *device;
    rgba_image expected;
    hm_render_desc desc = {sizeof desc, .shape = HM_SHAPE_PLANE, .clip_from_world = CLIP,
                           .camera_position = {0, 0, 5}};
    OK(hm_context_create(NULL, &context));
    OK(hm_material_load(context, DESC(load_desc, .path = PRESETS "/brick.material.json"), &material));
    OK(hm_instance_create(context, material, &desc.instance));
    OK(hm_device_create(context, DESC(device_desc, .backend = HM_BACKEND_GL), &device));
    FAILS(hm_submit(device, &desc, NULL), UNSUPPORTED);
    OK(hm_render(device, &desc, DESC(image, .pixels = expected, .width = SIDE, .height = SIDE), NULL));
    OK(hm_device_destroy(device));

    for (uint32_t i = 0;
         i < gl_context_count() && gl_context_open(&plain, i, &platform, &own_context) != HM_OK; i++)
        continue;
    CHECK(own_context && own_context->enter(own_context) && gladLoadGLContext(&gl, find));
    make_own_objects();
    OK(hm_device_create(context, DESC(device_desc, .gl_loader = find), &device));
    device->gpu->limits.block_alignment = 256; /* as on many GPUs */
    test_all_three_ways_give_one_image(device, desc, expected);
    test_the_hosts_own_texture(context, device, desc);
    test_linear_light_is_encoded_by_the_hosts_framebuffer(context, desc);
    OK(hm_device_destroy(device));
    OK(hm_context_destroy(context));
    own_context->leave(own_context);
    own_context->destroy(own_context, &plain);
    return 0;
}

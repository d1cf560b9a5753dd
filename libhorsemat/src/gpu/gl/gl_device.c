#include "gpu/gl/gl_device.h"

#include "gpu/gl/gl_backend.h"

#include <stdio.h>
#include <string.h>

static void GLAD_API_PTR on_debug_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                          GLsizei length, const GLchar *message, const void *user) {
    (void)id;
    (void)length;
    gl_device *device = (gl_device *)user;
    /* The compile log reports these, with the author's line numbers. */
    if (source == GL_DEBUG_SOURCE_SHADER_COMPILER)
        return;
    if (type == GL_DEBUG_TYPE_ERROR && !device->error[0])
        (void)snprintf(device->error, sizeof device->error, "%s", message);
    else if (severity != GL_DEBUG_SEVERITY_NOTIFICATION)
        host_log(device->base.host,
                 severity == GL_DEBUG_SEVERITY_HIGH ? HM_SEVERITY_WARNING : HM_SEVERITY_INFO, "OpenGL: %s",
                 message);
}

static void save_host_state(gl_device *device) {
    gl_state_save_target(&device->gl, &device->host_state);
    if (device->keeps_state)
        gl_state_save(&device->gl, &device->base.limits, &device->host_state);
}

static hm_status begin(gpu *gpu) {
    gl_device *device = (gl_device *)gpu;
    const GladGLContext *gl = &device->gl;
    device->error[0] = '\0';
    device->bound = (struct gl_bound){0};
    device->is_not_current = !gpu->is_hosted && !device->context->enter(device->context);
    if (!gpu->is_hosted)
        return !device->is_not_current
                   ? HM_OK
                   : FAIL(HM_ERROR_DEVICE, "the OpenGL context cannot be made current; if a GLX context is "
                                           "current on this thread, release it, or render on another thread");
    for (int flags = 8; flags > 0 && gl->GetError() != GL_NO_ERROR;
         /* Discard the host's pending errors. */
         flags--)
        continue;
    gl_state_prepare_transfers(gl, &device->host_transfers);
    if (!device->host_is_drawing) {
        save_host_state(device);
        gl_state_prepare_drawing(gl);
    }
    return HM_OK;
}

static hm_status end(gpu *gpu) {
    gl_device *device = (gl_device *)gpu;
    GLenum code = device->gl.GetError();
    if (code != GL_NO_ERROR)
        for (int flags = 8; flags > 0; flags--) /* a driver may hold several error flags */
            device->gl.GetError();
    if (gpu->is_hosted)
        gl_state_restore_transfers(&device->gl, &device->host_transfers);
    else
        device->context->leave(device->context);
    if (device->keeps_state && !device->host_is_drawing)
        gl_state_restore(&device->gl, &device->host_state);
    device->is_lost |= code == GL_OUT_OF_MEMORY;
    if (device->is_lost)
        return FAIL(HM_ERROR_DEVICE,
                    "the device ran out of memory and its resources were lost; open a new device");
    if (code == GL_NO_ERROR && !device->error[0])
        return HM_OK;
    return FAIL(HM_ERROR_DEVICE, "OpenGL error 0x%X. %s", code, device->error);
}

static void set_host_drawing(gpu *gpu, bool host_is_drawing) {
    gl_device *device = (gl_device *)gpu;
    device->host_is_drawing = host_is_drawing;
    if (host_is_drawing)
        save_host_state(device);
    else if (device->keeps_state)
        gl_state_restore(&device->gl, &device->host_state);
}

static void describe_host_target(gpu *gpu, gpu_texture_desc *out) {
    GLint viewport[4] = {0}, samples = 0;
    gl_of(gpu)->GetIntegerv(GL_VIEWPORT, viewport);
    gl_of(gpu)->GetIntegerv(GL_SAMPLES, &samples);
    *out = (gpu_texture_desc){.format = GPU_RGBA8,
                              .width = (uint32_t)MAX(viewport[2], 1),
                              .height = (uint32_t)MAX(viewport[3], 1),
                              .samples = (uint32_t)MAX(samples, 1)};
}

/* Closes the device. Destroying its context frees any objects that remain in it. */
static void close_device(gpu *gpu) {
    gl_device *device = (gl_device *)gpu;
    if (gpu->is_hosted && device->framebuffer) {
        device->gl.DeleteFramebuffers(1, &device->framebuffer);
        device->gl.DeleteVertexArrays(
            3, (GLuint[]){device->vertex_array, device->instanced_vertex_array, device->empty_vertex_array});
    }
    if (device->compiling_context)
        device->compiling_context->destroy(device->compiling_context, gpu->host);
    if (device->context)
        device->context->destroy(device->context, gpu->host);
    host_free(gpu->host, device);
}

static const gpu_api API = {
    .close = close_device,
    .begin = begin,
    .end = end,
    .buffer_create = gl_buffer_create,
    .buffer_write = gl_buffer_write,
    .texture_create = gl_texture_create,
    .texture_write = gl_texture_write,
    .texture_read = gl_texture_read,
    .texture_make_mips = gl_texture_make_mips,
    .sampler_create = gl_sampler_create,
    .program_create = gl_program_create,
    .pipeline_create = gl_pipeline_create,
    .destroy = gl_destroy,
    .program_prepare = gl_program_prepare,
    .program_compile = gl_program_compile,
    .pass_begin = gl_pass_begin,
    .set_pipeline = gl_set_pipeline,
    .set_bindings = gl_set_bindings,
    .draw = gl_draw,
    .pass_end = gl_pass_end,
    .texture_wrap = gl_texture_wrap,
    .describe_host_target = describe_host_target,
    .set_host_drawing = set_host_drawing,
};

static GLADapiproc find_function(void *context, const char *name) {
    return ((gl_context *)context)->find(context, name);
}

static uint32_t limit_of(const GladGLContext *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return (uint32_t)value;
}

static void describe(gl_device *device, gpu_adapter *adapter) {
    static const char *const SOFTWARE[] = {"llvmpipe", "softpipe", "SwiftShader", "Software"};
    const GladGLContext *gl = &device->gl;
    (void)snprintf(adapter->name, sizeof adapter->name, "%s", gl->GetString(GL_RENDERER));
    (void)snprintf(adapter->version, sizeof adapter->version, "OpenGL %s", gl->GetString(GL_VERSION));
    for (size_t i = 0; i < COUNT_OF(SOFTWARE); i++)
        adapter->is_software |= strstr(adapter->name, SOFTWARE[i]) != NULL;
    device->base.adapter = *adapter;
    device->base.limits = (gpu_limits){
        .has_tessellation = gl->ARB_tessellation_shader,
        .has_geometry = true,
        .has_alpha_to_coverage = true,
        .block_alignment = limit_of(gl, GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT),
        .texture_side = limit_of(gl, GL_MAX_TEXTURE_SIZE),
        .textures = limit_of(gl, GL_MAX_TEXTURE_IMAGE_UNITS),
        .block_formats = gl_block_formats(gl, false),
        .srgb_block_formats = gl_block_formats(gl, true),
        .samples =
            MIN(limit_of(gl, GL_MAX_COLOR_TEXTURE_SAMPLES), limit_of(gl, GL_MAX_DEPTH_TEXTURE_SAMPLES)),
    };
}

static void create_objects(gl_device *device) {
    device->gl.GenFramebuffers(1, &device->framebuffer);
    device->gl.GenVertexArrays(1, &device->vertex_array);
    device->gl.GenVertexArrays(1, &device->instanced_vertex_array);
    device->gl.GenVertexArrays(1, &device->empty_vertex_array);
}

static hm_status set_up(gl_device *device, gpu_adapter *adapter) {
    TRY(begin(&device->base));
    GladGLContext *gl = &device->gl;
    if (gladLoadGLContextUserPtr(gl, find_function, device->context) < GLAD_MAKE_VERSION(3, 3)) {
        device->context->leave(device->context);
        return FAIL(HM_ERROR_NO_DEVICE, "the driver is older than OpenGL 3.3");
    }
    describe(device, adapter);
    if (gl->KHR_debug) {
        gl->Enable(GL_DEBUG_OUTPUT);
        gl->Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
        gl->DebugMessageCallback(on_debug_message, device);
    }
    gl->Enable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    gl->Disable(GL_DITHER);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
    create_objects(device);
    return end(&device->base);
}

uint32_t gl_backend_count(void) {
    return gl_context_count();
}

hm_status gl_backend_open(const host *host, uint32_t index, gpu_adapter *adapter, gpu **out) {
    adapter->backend = "gl";
    adapter->platform = "OpenGL";
    gl_device *device = host_alloc(host, sizeof *device);
    if (!device)
        return FAIL_MEMORY();
    device->base = (gpu){.api = &API, .host = host};
    hm_status status = gl_context_open(host, index, &adapter->platform, &device->context);
    if (status == HM_OK)
        status = set_up(device, adapter);
    if (status == HM_OK)
        *out = &device->base;
    else
        close_device(&device->base);
    return status;
}

hm_status gl_backend_adopt(const host *host, const hm_device_desc *desc, gpu **out) {
    gl_device *device = host_alloc(host, sizeof *device);
    if (!device)
        return FAIL_MEMORY();
    device->base = (gpu){.api = &API, .host = host, .is_hosted = true};
    device->keeps_state = !desc->leaves_state;
    if (gladLoadGLContext(&device->gl, desc->gl_loader) < GLAD_MAKE_VERSION(3, 3)) {
        close_device(&device->base);
        return FAIL(HM_ERROR_NO_DEVICE,
                    "no OpenGL context of version 3.3 or later is current on this thread");
    }
    describe(device, &(gpu_adapter){.backend = "gl", .platform = "the host's context"});
    create_objects(device);
    *out = &device->base;
    return HM_OK;
}

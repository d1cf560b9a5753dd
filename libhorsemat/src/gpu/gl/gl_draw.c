/* Implements pipelines, passes and draws. */
#include "gpu/gl/gl_device.h"
#include "mesh/mesh.h"

static const GLenum COMPARES[] = {
    [GPU_COMPARE_LESS_EQUAL] = GL_LEQUAL, [GPU_COMPARE_LESS] = GL_LESS,
    [GPU_COMPARE_EQUAL] = GL_EQUAL,       [GPU_COMPARE_NOT_EQUAL] = GL_NOTEQUAL,
    [GPU_COMPARE_GREATER] = GL_GREATER,   [GPU_COMPARE_GREATER_EQUAL] = GL_GEQUAL,
    [GPU_COMPARE_ALWAYS] = GL_ALWAYS,     [GPU_COMPARE_NEVER] = GL_NEVER,
};

/* The source and destination factors, for colour and then for alpha. Targets hold premultiplied colour. */
static const GLenum BLEND_FACTORS[][4] = {
    [GPU_BLEND_ALPHA] = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
    [GPU_BLEND_PREMULTIPLIED] = {GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
    [GPU_BLEND_ADDITIVE] = {GL_SRC_ALPHA, GL_ONE, GL_ZERO, GL_ONE},
    [GPU_BLEND_MULTIPLY] = {GL_ONE_MINUS_DST_ALPHA, GL_SRC1_COLOR, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
};

hm_status gl_pipeline_create(gpu *gpu, const gpu_pipeline_desc *desc, gpu_pipeline **out) {
    if (!(*out = gl_resource_create(gpu, KIND_PIPELINE, sizeof **out)))
        return FAIL_MEMORY();
    (*out)->desc = *desc;
    return HM_OK;
}

static void attach(const GladGLContext *gl, GLenum attachment, const gpu_texture *texture) {
    gl->FramebufferTexture(GL_FRAMEBUFFER, attachment, texture ? texture->base.name : 0, 0);
}

void gl_pass_begin(gpu *gpu, const gpu_pass_desc *desc) {
    const GladGLContext *gl = gl_of(gpu);
    gl_device *device = (gl_device *)gpu;
    device->bound.pipeline = NULL;
    if (desc->uses_host_target) {
        const GLint *viewport = device->host_state.viewport;
        gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)device->host_state.framebuffers[0]);
        gl->Viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
        if (desc->is_linear && device->host_state.encodes_srgb)
            gl->Enable(GL_FRAMEBUFFER_SRGB);
        return;
    }
    gl->BindFramebuffer(GL_FRAMEBUFFER, device->framebuffer);
    attach(gl, GL_COLOR_ATTACHMENT0, desc->color);
    attach(gl, GL_DEPTH_ATTACHMENT, desc->depth);
    gl->DrawBuffer(desc->color ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    gl->ReadBuffer(GL_NONE);
    const gpu_texture_desc *whole = &(desc->color ? desc->color : desc->depth)->desc;
    gl->Viewport((GLint)desc->x, (GLint)desc->y, (GLsizei)(desc->width ? desc->width : whole->width),
                 (GLsizei)(desc->width ? desc->height : whole->height));
    gl->DepthMask(GL_TRUE);
    if (!desc->preserves_contents && desc->color)
        gl->ClearBufferfv(GL_COLOR, 0, (GLfloat[4]){0});
    if (!desc->preserves_contents && desc->depth)
        gl->ClearBufferfv(GL_DEPTH, 0, &(GLfloat){1});
}

void gl_pass_end(gpu *gpu) {
    (void)gpu; /* OpenGL needs no barrier between drawing to a texture and reading it */
}

static void set_enabled(const GladGLContext *gl, GLenum capability, bool enabled) {
    if (enabled)
        gl->Enable(capability);
    else
        gl->Disable(capability);
}

static void use_program(gl_device *device, const gpu_program *program) {
    if (device->bound.program == program)
        return;
    device->bound.program = program;
    device->base.counts.program_binds++;
    device->gl.UseProgram(program->base.name);
    if (program->is_tessellated)
        device->gl.PatchParameteri(GL_PATCH_VERTICES, 3);
}

/* Sets default values for the attributes that the host's vertex arrays leave out. */
static void set_default_attributes(const GladGLContext *gl) {
    static const GLfloat DEFAULTS[VERTEX_ATTRIBUTE_COUNT][4] = {{0}, {0, 0, 1}, {1, 0, 0, 1},
                                                                {0}, {0},       {1, 1, 1, 1}};
    for (GLuint i = 1; i < VERTEX_ATTRIBUTE_COUNT; i++)
        gl->VertexAttrib4fv(i, DEFAULTS[i]);
}

void gl_set_pipeline(gpu *gpu, gpu_pipeline *pipeline) {
    gl_device *device = (gl_device *)gpu;
    const GladGLContext *gl = &device->gl;
    const gpu_pipeline_desc *desc = &pipeline->desc;
    if (device->bound.pipeline == pipeline)
        return;
    device->bound.pipeline = pipeline;
    use_program(device, desc->program);
    device->primitive = desc->program->is_tessellated ? GL_PATCHES : GL_TRIANGLES;
    device->bound.vertices = NULL;
    if (device->host_is_drawing)
        set_default_attributes(gl);
    else
        gl->BindVertexArray(desc->is_instanced   ? device->instanced_vertex_array
                            : desc->has_vertices ? device->vertex_array
                                                 : device->empty_vertex_array);

    gl->FrontFace(desc->is_mirrored ? GL_CW : GL_CCW);
    set_enabled(gl, GL_CULL_FACE, desc->cull != GPU_CULL_NONE);
    gl->CullFace(desc->cull == GPU_CULL_FRONT ? GL_FRONT : GL_BACK);

    set_enabled(gl, GL_DEPTH_TEST, desc->depth_compare != GPU_COMPARE_ALWAYS || desc->depth_write);
    gl->DepthFunc(COMPARES[desc->depth_compare]);
    gl->DepthMask(desc->depth_write != 0);

    set_enabled(gl, GL_SAMPLE_ALPHA_TO_COVERAGE, desc->alpha_to_coverage);
    set_enabled(gl, GL_SAMPLE_ALPHA_TO_ONE, desc->alpha_to_coverage);
    const GLenum *factors = BLEND_FACTORS[desc->blend];
    set_enabled(gl, GL_BLEND, desc->blend != GPU_BLEND_NONE);
    gl->BlendEquation(GL_FUNC_ADD);
    gl->BlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
}

void gl_set_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings) {
    const GladGLContext *gl = gl_of(gpu);
    if (bindings->block)
        gl->BindBufferRange(GL_UNIFORM_BUFFER, set, bindings->block->base.name,
                            (GLintptr)bindings->block_offset, (GLsizeiptr)bindings->block_size);
    for (GLuint i = 0, unit = interface_first_unit(set); i < bindings->texture_count; i++, unit++) {
        const gpu_texture *texture = bindings->textures[i].texture;
        const gpu_sampler *sampler = bindings->textures[i].sampler;
        const void **bound = ((gl_device *)gpu)->bound.textures[unit];
        if (!texture || (bound[0] == texture && bound[1] == sampler))
            continue;
        bound[0] = texture;
        bound[1] = sampler;
        gpu->counts.texture_binds++;
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        gl->BindTexture(texture->target, texture->base.name);
        gl->BindSampler(unit, texture->is_external ? 0 : sampler->base.name);
    }
}

static void set_attribute_pointer(const GladGLContext *gl, GLuint location, uint32_t floats, size_t stride,
                                  size_t offset) {
    gl->EnableVertexAttribArray(location);
    gl->VertexAttribPointer(location, (GLint)floats, GL_FLOAT, GL_FALSE, (GLsizei)stride,
                            (const void *)offset); /* NOLINT(performance-no-int-to-ptr) */
}

static void set_occlusion_pointers(const GladGLContext *gl, const gpu_buffer *occlusion) {
    if (occlusion)
        gl->BindBuffer(GL_ARRAY_BUFFER, occlusion->base.name);
    for (GLuint i = 0; i < OCCLUSION_ATTRIBUTE_COUNT; i++) {
        if (occlusion)
            set_attribute_pointer(gl, OCCLUSION_LOCATION + i, 4, sizeof(vertex_occlusion), i * sizeof(vec4));
        else
            gl->DisableVertexAttribArray(OCCLUSION_LOCATION + i);
    }
}

void gl_draw(gpu *gpu, const gpu_draw *draw) {
    gl_device *device = (gl_device *)gpu;
    const GladGLContext *gl = &device->gl;
    if (!draw->vertices) {
        gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)draw->count);
        return;
    }
    if (device->bound.vertices != draw->vertices) {
        device->bound.vertices = draw->vertices;
        gl->BindBuffer(GL_ARRAY_BUFFER, draw->vertices->base.name);
        for (GLuint i = 0; i < VERTEX_ATTRIBUTE_COUNT; i++)
            set_attribute_pointer(gl, i, VERTEX_ATTRIBUTES[i].floats, sizeof(vertex),
                                  VERTEX_ATTRIBUTES[i].offset);
        set_occlusion_pointers(gl, draw->occlusion);
        gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, draw->indices->base.name);
    }
    if (draw->instances) {
        gl->BindBuffer(GL_ARRAY_BUFFER, draw->instances->base.name);
        for (GLuint i = 0; i < sizeof(object_block) / sizeof(vec4); i++) {
            set_attribute_pointer(gl, VERTEX_ATTRIBUTE_COUNT + i, 4, sizeof(object_block),
                                  draw->instance_offset + i * sizeof(vec4));
            gl->VertexAttribDivisor(VERTEX_ATTRIBUTE_COUNT + i, 1);
        }
    }
    gl->DrawElementsInstanced(device->primitive, (GLsizei)draw->count, GL_UNSIGNED_INT, NULL,
                              (GLsizei)MAX(draw->instance_count, 1));
}

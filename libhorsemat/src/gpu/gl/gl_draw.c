/* Pipelines, passes and draws. */
#include "gpu/gl/gl_device.h"
#include "mesh/mesh.h"

static const GLenum DEPTH_FUNCS[] = {
    [DEPTH_LESS_EQUAL] = GL_LEQUAL,  [DEPTH_LESS] = GL_LESS,       [DEPTH_EQUAL] = GL_EQUAL,
    [DEPTH_NOT_EQUAL] = GL_NOTEQUAL, [DEPTH_GREATER] = GL_GREATER, [DEPTH_GREATER_EQUAL] = GL_GEQUAL,
    [DEPTH_ALWAYS] = GL_ALWAYS,      [DEPTH_NEVER] = GL_NEVER,
};

/* Source and destination factors, for colour and then alpha. Targets hold premultiplied colour. */
static const GLenum BLEND_FACTORS[][4] = {
    [BLEND_ALPHA] = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
    [BLEND_PREMULTIPLIED] = {GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
    [BLEND_ADDITIVE] = {GL_SRC_ALPHA, GL_ONE, GL_ZERO, GL_ONE},
    [BLEND_MULTIPLY] = {GL_ONE_MINUS_DST_ALPHA, GL_SRC1_COLOR, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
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
    gl->BindFramebuffer(GL_FRAMEBUFFER, ((gl_device *)gpu)->framebuffer);
    attach(gl, GL_COLOR_ATTACHMENT0, desc->color);
    attach(gl, GL_DEPTH_ATTACHMENT, desc->depth);
    gl->DrawBuffer(desc->color ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    gl->ReadBuffer(GL_NONE);
    const gpu_texture_desc *whole = &(desc->color ? desc->color : desc->depth)->desc;
    gl->Viewport((GLint)desc->x, (GLint)desc->y, (GLsizei)(desc->width ? desc->width : whole->width),
                 (GLsizei)(desc->width ? desc->height : whole->height));
    gl->DepthMask(GL_TRUE);
    if (!desc->keeps)
        gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void gl_pass_end(gpu *gpu) {
    (void)gpu; /* OpenGL orders a pass before whatever reads its targets */
}

static void set_enabled(const GladGLContext *gl, GLenum capability, bool enabled) {
    (enabled ? gl->Enable : gl->Disable)(capability);
}

void gl_set_pipeline(gpu *gpu, gpu_pipeline *pipeline) {
    gl_device *device = (gl_device *)gpu;
    const GladGLContext *gl = &device->gl;
    const gpu_pipeline_desc *desc = &pipeline->desc;
    gl->UseProgram(desc->program->base.name);
    device->primitive = desc->program->is_tessellated ? GL_PATCHES : GL_TRIANGLES;
    gl->BindVertexArray(desc->has_vertices ? device->vertex_array : device->empty_vertex_array);

    gl->FrontFace(desc->is_mirrored ? GL_CW : GL_CCW);
    set_enabled(gl, GL_CULL_FACE, desc->cull_mode != CULL_NONE);
    gl->CullFace(desc->cull_mode == CULL_FRONT ? GL_FRONT : GL_BACK);

    set_enabled(gl, GL_DEPTH_TEST, desc->depth_func != DEPTH_ALWAYS || desc->depth_write);
    gl->DepthFunc(DEPTH_FUNCS[desc->depth_func]);
    gl->DepthMask(desc->depth_write != 0);

    set_enabled(gl, GL_SAMPLE_ALPHA_TO_COVERAGE, desc->blend_mode == BLEND_MASK && desc->samples > 1);
    set_enabled(gl, GL_SAMPLE_ALPHA_TO_ONE, desc->blend_mode == BLEND_MASK && desc->samples > 1);
    const GLenum *factors = BLEND_FACTORS[desc->blend_mode];
    set_enabled(gl, GL_BLEND, states_is_blended(desc->blend_mode));
    gl->BlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
}

void gl_set_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings) {
    const GladGLContext *gl = gl_of(gpu);
    if (bindings->block)
        gl->BindBufferRange(GL_UNIFORM_BUFFER, set, bindings->block->base.name,
                            (GLintptr)bindings->block_offset, (GLsizeiptr)bindings->block_size);
    for (GLuint i = 0; i < bindings->texture_count; i++) {
        const gpu_texture *texture = bindings->textures[i].texture;
        gl->ActiveTexture(GL_TEXTURE0 + interface_first_unit(set) + i);
        gl->BindTexture(texture ? texture->target : GL_TEXTURE_2D, texture ? texture->base.name : 0);
        gl->BindSampler(interface_first_unit(set) + i,
                        texture ? bindings->textures[i].sampler->base.name : 0);
    }
}

void gl_draw(gpu *gpu, const gpu_draw *draw) {
    const GladGLContext *gl = gl_of(gpu);
    if (!draw->vertices) {
        gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)draw->count);
        return;
    }
    gl->BindBuffer(GL_ARRAY_BUFFER, draw->vertices->base.name);
    for (GLuint i = 0; i < VERTEX_ATTRIBUTE_COUNT; i++) {
        gl->EnableVertexAttribArray(i);
        gl->VertexAttribPointer(
            i, (GLint)VERTEX_ATTRIBUTES[i].floats, GL_FLOAT, GL_FALSE, sizeof(vertex),
            (const void *)(size_t)VERTEX_ATTRIBUTES[i].offset); /* NOLINT(performance-no-int-to-ptr) */
    }
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, draw->indices->base.name);
    gl->DrawElements(((gl_device *)gpu)->primitive, (GLsizei)draw->count, GL_UNSIGNED_INT, NULL);
}

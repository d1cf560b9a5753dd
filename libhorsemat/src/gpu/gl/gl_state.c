#include "gpu/gl/gl_state.h"

/* Our transfers need the first two parameters to be 1, and the rest to be 0. */
static const GLenum PIXEL_STORE[12] = {
    GL_UNPACK_ALIGNMENT,   GL_PACK_ALIGNMENT,     GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,
    GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SWAP_BYTES, GL_UNPACK_IMAGE_HEIGHT,
    GL_PACK_ROW_LENGTH,    GL_PACK_SKIP_ROWS,     GL_PACK_SKIP_PIXELS,  GL_PACK_SWAP_BYTES,
};

/* Each row has a buffer target, and the name for querying its binding. */
static const GLenum TRANSFER_BUFFERS[3][2] = {{GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
                                              {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
                                              {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER}};
static const GLenum TEXTURE_TARGETS[GL_STATE_TEXTURE_TARGETS][2] = {
    {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE}};

/* Our draws need the first two capabilities enabled, and the rest disabled unless a pipeline enables them. */
static const GLenum CAPABILITIES[] = {
    GL_MULTISAMPLE,
    GL_TEXTURE_CUBE_MAP_SEAMLESS,
    GL_BLEND,
    GL_CULL_FACE,
    GL_DEPTH_TEST,
    GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL_SAMPLE_ALPHA_TO_ONE,
    GL_COLOR_LOGIC_OP,
    GL_DEPTH_CLAMP,
    GL_DITHER,
    GL_FRAMEBUFFER_SRGB,
    GL_POLYGON_OFFSET_FILL,
    GL_POLYGON_SMOOTH,
    GL_PRIMITIVE_RESTART,
    GL_RASTERIZER_DISCARD,
    GL_SAMPLE_COVERAGE,
    GL_SAMPLE_MASK,
    GL_SCISSOR_TEST,
    GL_STENCIL_TEST,
    GL_CLIP_DISTANCE0,
    GL_CLIP_DISTANCE1,
    GL_CLIP_DISTANCE2,
    GL_CLIP_DISTANCE3,
    GL_CLIP_DISTANCE4,
    GL_CLIP_DISTANCE5,
    GL_CLIP_DISTANCE6,
    GL_CLIP_DISTANCE7,
};

static const GLenum BLEND_FACTORS[4] = {GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA,
                                        GL_BLEND_DST_ALPHA};

void gl_state_prepare_transfers(const GladGLContext *gl, gl_transfer_state *saved) {
    for (size_t i = 0; i < COUNT_OF(PIXEL_STORE); i++) {
        gl->GetIntegerv(PIXEL_STORE[i], &saved->pixel_store[i]);
        gl->PixelStorei(PIXEL_STORE[i], i < 2);
    }
    for (size_t i = 0; i < COUNT_OF(TRANSFER_BUFFERS); i++) {
        gl->GetIntegerv(TRANSFER_BUFFERS[i][1], &saved->buffers[i]);
        gl->BindBuffer(TRANSFER_BUFFERS[i][0], 0);
    }
}

void gl_state_restore_transfers(const GladGLContext *gl, const gl_transfer_state *saved) {
    for (size_t i = 0; i < COUNT_OF(PIXEL_STORE); i++)
        gl->PixelStorei(PIXEL_STORE[i], saved->pixel_store[i]);
    for (size_t i = 0; i < COUNT_OF(TRANSFER_BUFFERS); i++)
        gl->BindBuffer(TRANSFER_BUFFERS[i][0], (GLuint)saved->buffers[i]);
}

void gl_state_prepare_drawing(const GladGLContext *gl) {
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        (i < 2 ? gl->Enable : gl->Disable)(CAPABILITIES[i]);
    gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    gl->DepthRange(0, 1);
    if (gl->ARB_clip_control)
        gl->ClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
}

static void save_bindings(const GladGLContext *gl, gl_state *state) {
    for (GLuint set = 0; set < SET_COUNT; set++) {
        gl->GetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, set, &state->blocks[set].buffer);
        gl->GetInteger64i_v(GL_UNIFORM_BUFFER_START, set, &state->blocks[set].start);
        gl->GetInteger64i_v(GL_UNIFORM_BUFFER_SIZE, set, &state->blocks[set].size);
    }
    for (GLuint unit = 0; unit < state->unit_count; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        for (size_t i = 0; i < COUNT_OF(TEXTURE_TARGETS); i++)
            gl->GetIntegerv(TEXTURE_TARGETS[i][1], &state->units[unit].textures[i]);
        gl->GetIntegerv(GL_SAMPLER_BINDING, &state->units[unit].sampler);
    }
}

void gl_state_save_target(const GladGLContext *gl, gl_state *state) {
    *state = (gl_state){.encodes_srgb = gl->IsEnabled(GL_FRAMEBUFFER_SRGB)};
    gl->GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &state->framebuffers[0]);
    gl->GetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &state->framebuffers[1]);
    gl->GetIntegerv(GL_VIEWPORT, state->viewport);
}

void gl_state_save(const GladGLContext *gl, const gpu_limits *limits, gl_state *state) {
    const struct {
        GLenum name;
        GLint *value;
    } numbers[] = {
        {GL_CURRENT_PROGRAM, &state->program},
        {GL_VERTEX_ARRAY_BINDING, &state->vertex_array},
        {GL_ARRAY_BUFFER_BINDING, &state->array_buffer},
        {GL_UNIFORM_BUFFER_BINDING, &state->uniform_buffer},
        {GL_ACTIVE_TEXTURE, &state->active_texture},
        {GL_BLEND_EQUATION_RGB, &state->blend_equations[0]},
        {GL_BLEND_EQUATION_ALPHA, &state->blend_equations[1]},
        {GL_CULL_FACE_MODE, &state->cull_face},
        {GL_FRONT_FACE, &state->front_face},
        {GL_DEPTH_FUNC, &state->depth_func},
        {GL_POLYGON_MODE, state->polygon_mode},
    };
    state->unit_count = MIN(limits->textures, GL_STATE_UNITS);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        gl->GetIntegerv(numbers[i].name, numbers[i].value);
    for (size_t i = 0; i < COUNT_OF(BLEND_FACTORS); i++)
        gl->GetIntegerv(BLEND_FACTORS[i], &state->blend_factors[i]);
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        state->enabled |= (uint32_t)gl->IsEnabled(CAPABILITIES[i]) << i;
    for (GLuint i = 1; i < VERTEX_ATTRIBUTE_COUNT; i++)
        gl->GetVertexAttribfv(i, GL_CURRENT_VERTEX_ATTRIB, state->attributes[i]);
    if (limits->has_tessellation)
        gl->GetIntegerv(GL_PATCH_VERTICES, &state->patch_vertices);
    if (gl->ARB_clip_control) {
        gl->GetIntegerv(GL_CLIP_ORIGIN, &state->clip_control[0]);
        gl->GetIntegerv(GL_CLIP_DEPTH_MODE, &state->clip_control[1]);
    }
    gl->GetBooleanv(GL_DEPTH_WRITEMASK, &state->depth_mask);
    gl->GetBooleanv(GL_COLOR_WRITEMASK, state->color_mask);
    gl->GetFloatv(GL_DEPTH_RANGE, state->depth_range);
    save_bindings(gl, state);
}

static void restore_bindings(const GladGLContext *gl, const gl_state *state) {
    for (GLuint set = 0; set < SET_COUNT; set++) {
        GLuint buffer = (GLuint)state->blocks[set].buffer;
        if (buffer && state->blocks[set].size)
            gl->BindBufferRange(GL_UNIFORM_BUFFER, set, buffer, state->blocks[set].start,
                                state->blocks[set].size);
        else
            gl->BindBufferBase(GL_UNIFORM_BUFFER, set, buffer);
    }
    for (GLuint unit = 0; unit < state->unit_count; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        for (size_t i = 0; i < COUNT_OF(TEXTURE_TARGETS); i++)
            gl->BindTexture(TEXTURE_TARGETS[i][0], (GLuint)state->units[unit].textures[i]);
        gl->BindSampler(unit, (GLuint)state->units[unit].sampler);
    }
    gl->ActiveTexture((GLenum)state->active_texture);
    gl->UseProgram((GLuint)state->program);
    gl->BindVertexArray((GLuint)state->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)state->array_buffer);
    gl->BindBuffer(GL_UNIFORM_BUFFER, (GLuint)state->uniform_buffer);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)state->framebuffers[0]);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)state->framebuffers[1]);
}

void gl_state_restore(const GladGLContext *gl, const gl_state *state) {
    const GLint *factors = state->blend_factors, *viewport = state->viewport;
    restore_bindings(gl, state);
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        (state->enabled >> i & 1 ? gl->Enable : gl->Disable)(CAPABILITIES[i]);
    for (GLuint i = 1; i < VERTEX_ATTRIBUTE_COUNT; i++)
        gl->VertexAttrib4fv(i, state->attributes[i]);
    if (state->patch_vertices)
        gl->PatchParameteri(GL_PATCH_VERTICES, state->patch_vertices);
    if (gl->ARB_clip_control)
        gl->ClipControl((GLenum)state->clip_control[0], (GLenum)state->clip_control[1]);
    gl->Viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    gl->BlendFuncSeparate((GLenum)factors[0], (GLenum)factors[1], (GLenum)factors[2], (GLenum)factors[3]);
    gl->BlendEquationSeparate((GLenum)state->blend_equations[0], (GLenum)state->blend_equations[1]);
    gl->CullFace((GLenum)state->cull_face);
    gl->FrontFace((GLenum)state->front_face);
    gl->DepthFunc((GLenum)state->depth_func);
    gl->DepthMask(state->depth_mask);
    gl->DepthRange(state->depth_range[0], state->depth_range[1]);
    gl->ColorMask(state->color_mask[0], state->color_mask[1], state->color_mask[2], state->color_mask[3]);
    gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_mode[0]);
}

/* Compiling and linking. GLSL 330 cannot say where things bind, so that is set here by name. */
#include "gpu/gl/gl_device.h"
#include "shader/compile_log.h"

enum { LOG_SIZE = 8192 };

static const GLenum STAGE_TYPES[STAGE_COUNT] = {
    [STAGE_VERTEX] = GL_VERTEX_SHADER, [STAGE_FRAGMENT] = GL_FRAGMENT_SHADER};

static bool attach_stage(const GladGLContext *gl, GLuint program, stage stage, const gpu_program_desc *desc) {
    const GLchar *text = buffer_text(&desc->stages[stage]->text);
    GLuint shader = gl->CreateShader(STAGE_TYPES[stage]);
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    GLint compiled = GL_FALSE;
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        gl->AttachShader(program, shader);
    } else {
        char log[LOG_SIZE] = "";
        gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
        compile_log_report(log, desc->stages[stage], desc->file, desc->report);
    }
    gl->DeleteShader(shader);
    return compiled;
}

static bool build(const GladGLContext *gl, GLuint program, const gpu_program_desc *desc) {
    for (stage stage = 0; stage < STAGE_COUNT; stage++)
        if (desc->stages[stage] && !attach_stage(gl, program, stage, desc))
            return false;
    gl->LinkProgram(program);
    GLint linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[LOG_SIZE] = "";
        gl->GetProgramInfoLog(program, sizeof log, NULL, log);
        compile_log_report(log, NULL, desc->file, desc->report);
    }
    return linked;
}

static void assign_bindings(const GladGLContext *gl, GLuint program, const gpu_set_layout sets[SET_COUNT]) {
    gl->UseProgram(program);
    for (bind_set set = 0; set < SET_COUNT; set++) {
        GLuint block =
            sets[set].block ? gl->GetUniformBlockIndex(program, sets[set].block) : GL_INVALID_INDEX;
        if (block != GL_INVALID_INDEX)
            gl->UniformBlockBinding(program, block, set);
        for (GLuint i = 0; i < GPU_MAX_SET_TEXTURES && sets[set].textures[i]; i++)
            gl->Uniform1i(gl->GetUniformLocation(program, sets[set].textures[i]),
                          (GLint)(gl_first_unit(set) + i));
    }
}

hm_status gl_program_create(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    const GladGLContext *gl = gl_of(gpu);
    gpu_program *program = gl_resource_create(gpu, KIND_PROGRAM, sizeof *program);
    if (!program)
        return FAIL_MEMORY();
    program->base.name = gl->CreateProgram();
    if (!build(gl, program->base.name, desc)) {
        gl_destroy(gpu, program);
        return report_status(desc->report);
    }
    assign_bindings(gl, program->base.name, desc->sets);
    *out = program;
    return HM_OK;
}

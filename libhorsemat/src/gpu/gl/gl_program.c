/* Compiles and links programs. GLSL 330 cannot declare bindings, so they are set here by name. */
#include "gpu/gl/gl_device.h"
#include "shader/compile_log.h"

enum { LOG_SIZE = 8192 };

static const GLenum STAGE_TYPES[HM_STAGE_COUNT] = {GL_VERTEX_SHADER, GL_TESS_CONTROL_SHADER,
                                                   GL_TESS_EVALUATION_SHADER, GL_GEOMETRY_SHADER,
                                                   GL_FRAGMENT_SHADER};

static bool attach_stage(const GladGLContext *gl, GLuint program, hm_stage stage,
                         const gpu_program_desc *desc) {
    const GLchar *text = desc->source->stages[stage].text.data;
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
        compile_log_report(log, &desc->source->stages[stage], desc->file, desc->report);
    }
    gl->DeleteShader(shader);
    return compiled;
}

static bool build(const GladGLContext *gl, GLuint program, const gpu_program_desc *desc) {
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++)
        if (desc->source->stages[stage].text.size && !attach_stage(gl, program, stage, desc))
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
                          (GLint)(interface_first_unit(set) + i));
    }
}

/* Compiles a program in whichever context is current. */
static hm_status compile(const GladGLContext *gl, const gpu_program_desc *desc, gpu_program *program) {
    program->base.name = gl->CreateProgram();
    program->is_tessellated = desc->source->stages[HM_STAGE_TESS_EVAL].text.size > 0;
    if (!build(gl, program->base.name, desc))
        return report_status(desc->report);
    assign_bindings(gl, program->base.name, desc->sets);
    return HM_OK;
}

hm_status gl_program_create(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    gpu_program *program = gl_resource_create(gpu, KIND_PROGRAM, sizeof *program);
    if (!program)
        return FAIL_MEMORY();
    hm_status status = compile(gl_of(gpu), desc, program);
    ((gl_device *)gpu)->bound = (struct gl_bound){0};
    if (status == HM_OK)
        *out = program;
    else
        gl_destroy(gpu, program);
    return status;
}

hm_status gl_program_prepare(gpu *gpu, const gpu_program_desc *desc, gpu_program **out) {
    (void)desc;
    gl_device *device = (gl_device *)gpu;
    gl_context *context = device->context;
    if (!device->compiling_context &&
        (!context || !context->share ||
         context->share(context, gpu->host, &device->compiling_context) != HM_OK))
        return FAIL(HM_ERROR_UNSUPPORTED, "this OpenGL context cannot share its programs");
    return (*out = gl_resource_create(gpu, KIND_PROGRAM, sizeof **out)) ? HM_OK : FAIL_MEMORY();
}

hm_status gl_program_compile(gpu *gpu, const gpu_program_desc *desc, gpu_program *program) {
    const GladGLContext *gl = gl_of(gpu);
    gl_context *context = ((gl_device *)gpu)->compiling_context;
    if (!context->enter(context))
        return FAIL(HM_ERROR_DEVICE, "the OpenGL context cannot be made current");
    hm_status status = compile(gl, desc, program);
    gl->UseProgram(0); /* a program that is in use anywhere cannot be deleted */
    gl->Finish();      /* another context sees only finished changes */
    context->leave(context);
    return status;
}

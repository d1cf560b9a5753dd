/* Compiles GLSL to SPIR-V with glslang, and holds the compiler library's entry point. */
#include "cross.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/build_info.h>
#include <spirv_cross_c.h>

#define STRING_OF(number) #number
#define VERSION_OF(major, minor, patch) "glslang " STRING_OF(major) "." STRING_OF(minor) "." STRING_OF(patch)

static const glslang_stage_t STAGES[HM_STAGE_COUNT] = {GLSLANG_STAGE_VERTEX, GLSLANG_STAGE_TESSCONTROL,
                                                       GLSLANG_STAGE_TESSEVALUATION, GLSLANG_STAGE_GEOMETRY,
                                                       GLSLANG_STAGE_FRAGMENT};

static glslang_messages_t rules_of(const compiler_job *job) {
    return job->target == HM_TARGET_SOURCE ? GLSLANG_MSG_DEFAULT_BIT
                                           : GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
}

static bool parse(const compiler_job *job, hm_stage stage, glslang_shader_t **shader) {
    glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL,
                             .stage = STAGES[stage],
                             .code = job->sources[stage],
                             .default_version = 330,
                             .default_profile = GLSLANG_CORE_PROFILE,
                             .messages = rules_of(job),
                             .resource = glslang_default_resource()};
    if (job->target != HM_TARGET_SOURCE) {
        input.client = GLSLANG_CLIENT_VULKAN;
        input.client_version = GLSLANG_TARGET_VULKAN_1_0;
        input.target_language = GLSLANG_TARGET_SPV;
        input.target_language_version = GLSLANG_TARGET_SPV_1_0;
    }
    *shader = glslang_shader_create(&input);
    if (*shader && glslang_shader_preprocess(*shader, &input) && glslang_shader_parse(*shader, &input))
        return true;
    if (*shader)
        job->report_errors(job->user, (int)stage, glslang_shader_get_info_log(*shader));
    return false;
}

static bool emit(const compiler_job *job, glslang_program_t *program, hm_stage stage) {
    size_t earlier = glslang_program_SPIRV_get_size(program);
    glslang_spv_options_t options = {.generate_debug_info = job->keeps_lines, .disable_optimizer = true};
    if (job->keeps_lines)
        glslang_program_set_source_file(program, STAGES[stage], "0");
    glslang_program_SPIRV_generate_with_options(program, STAGES[stage], &options);
    const uint32_t *words = glslang_program_SPIRV_get_ptr(program);
    size_t count = glslang_program_SPIRV_get_size(program);
    /* Some versions of glslang append a stage to those that were generated before it. */
    if (count > earlier && words[earlier] == SpvMagicNumber) {
        words += earlier;
        count -= earlier;
    }
    if (job->target != HM_TARGET_SPIRV)
        return cross_translate(job, stage, words, count);
    job->emit(job->user, stage, words, count * sizeof *words);
    return true;
}

static bool build(const compiler_job *job, glslang_program_t *program,
                  glslang_shader_t *shaders[HM_STAGE_COUNT]) {
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++) {
        if (!job->sources[stage])
            continue;
        if (!parse(job, stage, &shaders[stage]))
            return false;
        glslang_program_add_shader(program, shaders[stage]);
    }
    if (!glslang_program_link(program, rules_of(job))) {
        job->report_errors(job->user, -1, glslang_program_get_info_log(program));
        return false;
    }
    if (job->target == HM_TARGET_SOURCE)
        return true;
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++)
        if (job->sources[stage] && !emit(job, program, stage))
            return false;
    return true;
}

/* Runs one job. glslang is never finalised, since that would discard its tables of built-ins, which take most
   of its time. */
static bool run(const compiler_job *job) {
    glslang_initialize_process();
    glslang_shader_t *shaders[HM_STAGE_COUNT] = {0};
    glslang_program_t *program = glslang_program_create();
    bool built = build(job, program, shaders);
    glslang_program_delete(program);
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        if (shaders[stage])
            glslang_shader_delete(shaders[stage]);
    return built;
}

HM_API compiler_entry hm_compiler_entry;

const compiler *hm_compiler_entry(void) {
    static const compiler COMPILER = {
        COMPILER_INTERFACE_VERSION,
        VERSION_OF(GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH), spvc_get_version,
        run};
    return &COMPILER;
}

#include "cross.h"

#include <spirv_cross_c.h>
#include <string.h>

#define CHECK(call)                 \
    do {                            \
        if ((call) != SPVC_SUCCESS) \
            return false;           \
    } while (0)

static const struct {
    spvc_backend backend;
    struct {
        spvc_compiler_option name;
        unsigned value;
    } options[4];
} TARGETS[] = {
    [HM_TARGET_GLSL] = {SPVC_BACKEND_GLSL, {{SPVC_COMPILER_OPTION_GLSL_ENABLE_420PACK_EXTENSION, 0}}},
    [HM_TARGET_ESSL] = {SPVC_BACKEND_GLSL,
                        {{SPVC_COMPILER_OPTION_GLSL_VERSION, 300},
                         {SPVC_COMPILER_OPTION_GLSL_ES, 1},
                         {SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_FLOAT_PRECISION_HIGHP, 1}}},
    /* FXC refuses to copy a variable that is not wholly initialised, which GLSL lets authors do. */
    [HM_TARGET_HLSL] = {SPVC_BACKEND_HLSL,
                        {{SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 51},
                         {SPVC_COMPILER_OPTION_HLSL_FLATTEN_MATRIX_VERTEX_INPUT_SEMANTICS, 1},
                         {SPVC_COMPILER_OPTION_FORCE_ZERO_INITIALIZED_VARIABLES, 1}}},
    [HM_TARGET_MSL] = {SPVC_BACKEND_MSL,
                       {{SPVC_COMPILER_OPTION_MSL_VERSION, SPVC_MAKE_MSL_VERSION(2, 0, 0)},
                        {SPVC_COMPILER_OPTION_MSL_ENABLE_DECORATION_BINDING, 1}}},
};

static bool set_options(const compiler_job *job, spvc_compiler compiler) {
    spvc_compiler_options options;
    CHECK(spvc_compiler_create_compiler_options(compiler, &options));
    if (job->target == HM_TARGET_GLSL)
        CHECK(spvc_compiler_options_set_uint(
            options, SPVC_COMPILER_OPTION_GLSL_VERSION,
            MAX(job->glsl_version, job->sources[HM_STAGE_TESS_EVAL] ? 400 : 0)));
    CHECK(
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, job->keeps_lines));
    for (size_t i = 0; TARGETS[job->target].options[i].name; i++)
        CHECK(spvc_compiler_options_set_uint(options, TARGETS[job->target].options[i].name,
                                             TARGETS[job->target].options[i].value));
    return spvc_compiler_install_compiler_options(compiler, options) == SPVC_SUCCESS;
}

/* Replaces each resource's set and binding with one slot number, since OpenGL and Metal have no sets. */
static bool flatten_bindings(const compiler_job *job, spvc_compiler compiler, spvc_resource_type type) {
    spvc_resources resources;
    const spvc_reflected_resource *list;
    size_t count;
    CHECK(spvc_compiler_create_shader_resources(compiler, &resources));
    CHECK(spvc_resources_get_resource_list_for_type(resources, type, &list, &count));
    for (size_t i = 0; i < count; i++) {
        unsigned set = spvc_compiler_get_decoration(compiler, list[i].id, SpvDecorationDescriptorSet);
        unsigned binding = spvc_compiler_get_decoration(compiler, list[i].id, SpvDecorationBinding);
        if (set < SET_COUNT)
            spvc_compiler_set_decoration(
                compiler, list[i].id, SpvDecorationBinding,
                type == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER ? set : job->first_units[set] + binding - 1);
    }
    return true;
}

static bool translate(const compiler_job *job, spvc_context context, const uint32_t *words, size_t count,
                      const char **text) {
    spvc_parsed_ir parsed;
    spvc_compiler compiler;
    CHECK(spvc_context_parse_spirv(context, words, count, &parsed));
    CHECK(spvc_context_create_compiler(context, TARGETS[job->target].backend, parsed,
                                       SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler));
    if (job->target != HM_TARGET_HLSL &&
        !(flatten_bindings(job, compiler, SPVC_RESOURCE_TYPE_UNIFORM_BUFFER) &&
          flatten_bindings(job, compiler, SPVC_RESOURCE_TYPE_SAMPLED_IMAGE)))
        return false;
    return set_options(job, compiler) && spvc_compiler_compile(compiler, text) == SPVC_SUCCESS;
}

bool cross_translate(const compiler_job *job, hm_stage stage, const uint32_t *words, size_t count) {
    spvc_context context;
    CHECK(spvc_context_create(&context));
    const char *text;
    bool translated = translate(job, context, words, count, &text);
    if (translated)
        job->emit(job->user, stage, text, strlen(text));
    else
        job->report_errors(job->user, -1, spvc_context_get_last_error_string(context));
    spvc_context_destroy(context);
    return translated;
}

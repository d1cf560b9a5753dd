#include "shader/export.h"

#include "core/os.h"
#include "shader/compile_log.h"
#include "shader/compiler.h"
#include "shader/generate.h"
#include "shader/hlsl_link.h"
#include "shader/interface.h"

typedef struct receiver {
    const program_source *program;
    const char *file;
    report *report;
    buffer *stages;
    bool keeps_lines;
} receiver;

static hm_status open_compiler(const host *host, const compiler **out) {
    arena arena = {.host = host};
    void *library;
    hm_status status = os_library_open_sibling(&arena, COMPILER_LIBRARY, &library);
    arena_free(&arena);
    if (status != HM_OK)
        return FAIL(HM_ERROR_UNSUPPORTED, "the shader compiler cannot be loaded: %s", status_message());
    compiler_entry *entry = (compiler_entry *)os_library_function(library, COMPILER_ENTRY);
    *out = entry ? entry() : NULL;
    if (!*out || (*out)->interface_version != COMPILER_INTERFACE_VERSION)
        return FAIL(HM_ERROR_UNSUPPORTED, COMPILER_LIBRARY " is from another version of horsemat");
    return HM_OK;
}

hm_status export_describe_compiler(buffer *text) {
    const compiler *compiler;
    TRY(open_compiler(text->host, &compiler));
    unsigned major, minor, patch;
    compiler->cross_version(&major, &minor, &patch);
    buffer_format(text, "%s; SPIRV-Cross C API %u.%u.%u", compiler->glslang_version, major, minor, patch);
    return HM_OK;
}

static void receive_code(void *user, hm_stage stage, const void *data, size_t size) {
    const receiver *receiver = user;
    buffer_add_bytes(&receiver->stages[stage], data, size);
}

static void receive_errors(void *user, int stage, const char *log) {
    const receiver *receiver = user;
    if (!receiver->report->errors)
        compile_log_report(log, stage < 0 ? NULL : &receiver->program->stages[stage], receiver->file,
                           receiver->report);
}

/* Reports the stages that a target does not support. SPIRV-Cross would fail on some of these, and silently
   write invalid code for others. */
static void check_stages(const shader *shader, hm_target target, report *report) {
    static const char *const REASONS[] = {
        [HM_TARGET_ESSL] = "GLSL ES 300 has no such stage",
        [HM_TARGET_HLSL] = "SPIRV-Cross cannot translate that stage to HLSL",
        [HM_TARGET_MSL] = "Metal has no such stage",
    };
    for (hm_stage stage = HM_STAGE_TESS_CONTROL; stage < HM_STAGE_FRAGMENT; stage++) {
        code_block block = code_of_stage(stage);
        if (shader_has(shader, block) && target < COUNT_OF(REASONS) && REASONS[target])
            report_add(report, DIAGNOSTIC_UNSUPPORTED_STAGE, shader->code_places[block],
                       "%s cannot be exported: %s", shader_block_name(block), REASONS[target]);
    }
}

static hm_status run(const host *host, hm_target target, uint32_t version, receiver *receiver) {
    compiler_job job = {.target = target,
                        .glsl_version = version,
                        .keeps_lines = receiver->keeps_lines,
                        .user = receiver,
                        .emit = receive_code,
                        .report_errors = receive_errors};
    const compiler *compiler;
    TRY(open_compiler(host, &compiler));
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        job.sources[stage] = receiver->program->stages[stage].text.data;
    for (bind_set set = 0; set < SET_COUNT; set++)
        job.first_units[set] = interface_first_unit(set);
    if (!compiler->run(&job) && !receiver->report->errors)
        return FAIL_MEMORY();
    if (target == HM_TARGET_HLSL && !receiver->report->errors)
        TRY(hlsl_link(&receiver->stages[HM_STAGE_VERTEX], &receiver->stages[HM_STAGE_FRAGMENT]));
    return report_status(receiver->report);
}

hm_status export_stages(const host *host, const program_source *program, hm_target target, bool keeps_lines,
                        const char *file, report *report, buffer stages[HM_STAGE_COUNT]) {
    return run(host, target, 0, &(receiver){program, file, report, stages, keeps_lines});
}

hm_status export_variant(const variant *variant, hm_target target, uint32_t version, report *report,
                         buffer stages[HM_STAGE_COUNT]) {
    check_stages(variant->shader, target, report);
    TRY(report_status(report));
    program_source program;
    bool is_translated = stages && target != HM_TARGET_SOURCE;
    hm_status status = generate_program(variant, (dialect){.is_for_spirv = is_translated}, report, &program);
    if (status == HM_OK && stages && !is_translated) {
        for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
            if (program.stages[stage].text.size)
                buffer_add(&stages[stage], program.stages[stage].text.data);
    } else if (status == HM_OK) {
        status = run(variant->shader->base.host, is_translated ? target : HM_TARGET_SOURCE,
                     MAX(version, variant->shader->glsl_version),
                     &(receiver){&program, variant->shader->path, report, stages, false});
    }
    generate_free(&program);
    return status;
}

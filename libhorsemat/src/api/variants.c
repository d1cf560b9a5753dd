/* Reflects, checks and exports one variant of a shader. */
#include "api/api.h"
#include "core/disk_cache.h"
#include "shader/export.h"
#include "shader/reflect.h"

#include <inttypes.h>
#include <string.h>

typedef struct request {
    hm_variant_desc desc;
    variant variant;
    report report;
    shader *shader; /* a strong reference, since the lock may be released */
} request;

/* Checks the arguments and builds the variant. If this succeeds, call end_request. */
static hm_status begin_request(request *request, hm_context *context, hm_shader handle,
                               const hm_variant_desc *given) {
    const hm_variant_desc *desc = &request->desc;
    report *shared;
    GET(shader, shader, HANDLE_SHADER, handle);
    TRY(READ_STRUCT(given, &request->desc));
    TRY(api_get_report(context, desc->report, &shared));
    for (uint32_t i = 0; i < desc->keyword_count; i++)
        REQUIRE(desc->keywords && desc->keywords[i]);
    uint32_t version = desc->glsl_version;
    if (version && version != 330 && (version < 400 || version > 460 || version % 10))
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "the GLSL version is 330, or 400 to 460, not %u", version);
    report_init(&request->report, &context->host);
    request->shader = object_retain(shader);
    request->variant = variant_from_names(shader, desc, &request->report);
    return HM_OK;
}

static hm_status end_request(request *request, hm_context *context, hm_status status) {
    api_merge_report(context, request->desc.report, &request->report);
    object_release(request->shader);
    report_free(&request->report);
    return status;
}

static hm_status reflect(hm_context *context, hm_shader shader, const hm_variant_desc *desc, hm_blob *out) {
    request request;
    TRY(begin_request(&request, context, shader, desc));
    buffer json = {.host = &context->host};
    reflect_write(&request.variant, &json);
    return api_add_blob(context, end_request(&request, context, report_status(&request.report)), &json, out);
}

hm_status hm_shader_reflect(hm_context *context, hm_shader shader, const hm_variant_desc *variant,
                            hm_blob *json) {
    return LOCKED(context, reflect(context, shader, variant, json));
}

/* Exports the variant and ends the request. Compiling is slow and a shader never changes, so the lock is
   released meanwhile. */
static hm_status export_and_end(request *request, hm_context *context, hm_target target, buffer *stages) {
    os_monitor_leave(context->lock);
    hm_status status =
        export_variant(&request->variant, target, request->desc.glsl_version, &request->report, stages);
    os_monitor_enter(context->lock);
    return end_request(request, context, status);
}

static hm_status check(hm_context *context, hm_shader shader, const hm_variant_desc *desc) {
    request request;
    TRY(begin_request(&request, context, shader, desc));
    return export_and_end(&request, context, HM_TARGET_SOURCE, NULL);
}

hm_status hm_shader_check(hm_context *context, hm_shader shader, const hm_variant_desc *variant) {
    return LOCKED(context, check(context, shader, variant));
}

static hm_status compile(hm_context *context, hm_shader shader, const hm_variant_desc *desc, hm_target target,
                         hm_blob *out, size_t count) {
    request request;
    buffer stages[HM_STAGE_COUNT];
    REQUIRE(out);
    if (count < HM_STAGE_COUNT)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "there must be room for %d stages", HM_STAGE_COUNT);
    memset(out, 0, count * sizeof *out);
    for (size_t i = 0; i < HM_STAGE_COUNT; i++)
        stages[i] = (buffer){.host = &context->host};
    if ((unsigned)target > HM_TARGET_MSL)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "there is no target %d", (int)target);
    TRY(begin_request(&request, context, shader, desc));
    hm_status status = export_and_end(&request, context, target, stages);
    for (size_t i = 0; i < HM_STAGE_COUNT; i++)
        if (stages[i].size || stages[i].failed)
            status = api_add_blob(context, status, &stages[i], &out[i]);
    if (status == HM_OK)
        return HM_OK;
    for (size_t i = 0; i < HM_STAGE_COUNT; i++) {
        if (out[i].id)
            pool_remove(&context->handles, out[i].id);
        out[i].id = 0;
    }
    return status;
}

hm_status hm_shader_compile(hm_context *context, hm_shader shader, const hm_variant_desc *variant,
                            hm_target target, hm_blob *stages, size_t stage_count) {
    return LOCKED(context, compile(context, shader, variant, target, stages, stage_count));
}

hm_status hm_compiler_version(hm_context *context, hm_blob *out) {
    REQUIRE(context);
    buffer text = {.host = &context->host};
    buffer_format(&text, "horsemat %s+%016" PRIx64 "; ", hm_version(), BUILD_HASH);
    hm_status status = export_describe_compiler(&text);
    return LOCKED(context, api_add_blob(context, status, &text, out));
}

/* Implements reports, and the list of diagnostic codes. */
#include "api/api.h"

typedef struct shared_report {
    object base;
    report report;
} shared_report;

static void finalize(void *self) {
    report_free(&((shared_report *)self)->report);
}

hm_status api_get_report(hm_context *context, hm_report handle, report **out) {
    *out = NULL;
    if (handle.id) {
        GET(shared_report, shared, HANDLE_REPORT, handle);
        *out = &shared->report;
    }
    return HM_OK;
}

report *api_merge_report(hm_context *context, hm_report handle, const report *from) {
    shared_report *shared = pool_get(&context->handles, HANDLE_REPORT, handle.id);
    if (!shared)
        return NULL;
    report_merge(&shared->report, from);
    return &shared->report;
}

static hm_status create(hm_context *context, hm_report *out) {
    REQUIRE(out);
    shared_report *shared = object_create(&context->host, sizeof *shared, finalize);
    if (shared)
        report_init(&shared->report, &context->host);
    return api_add(context, HANDLE_REPORT, shared, &out->id);
}

hm_status hm_report_create(hm_context *context, hm_report *report) {
    return LOCKED(context, create(context, report));
}

static hm_status count_diagnostics(hm_context *context, hm_report handle, size_t *count) {
    GET(const shared_report, shared, HANDLE_REPORT, handle);
    REQUIRE(count);
    *count = shared->report.list.count;
    return HM_OK;
}

hm_status hm_report_count(hm_context *context, hm_report report, size_t *count) {
    return LOCKED(context, count_diagnostics(context, report, count));
}

static hm_status get(hm_context *context, hm_report handle, size_t index, hm_diagnostic *out) {
    GET(const shared_report, shared, HANDLE_REPORT, handle);
    REQUIRE(out);
    if (index >= shared->report.list.count)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the report has %zu diagnostics", shared->report.list.count);
    const diagnostic *each = &shared->report.list.items[index];
    const diagnostic_kind *kind = diagnostic_kind_of(each->code);
    hm_diagnostic known = {.code = kind->code,
                           .message = each->message,
                           .file = each->place.file,
                           .pointer = each->place.pointer,
                           .hint = each->hint,
                           .source_line = each->place.text,
                           .replacement = each->replacement,
                           .line = each->place.line,
                           .column = each->place.column,
                           .severity = kind->severity};
    return WRITE_STRUCT(out, &known);
}

hm_status hm_report_get(hm_context *context, hm_report report, size_t index, hm_diagnostic *diagnostic) {
    return LOCKED(context, get(context, report, index, diagnostic));
}

hm_status hm_report_destroy(hm_context *context, hm_report report) {
    return api_destroy(context, HANDLE_REPORT, report.id);
}

hm_status hm_diagnostic_codes(hm_context *context, hm_blob *json) {
    REQUIRE(context);
    buffer text = {.host = &context->host};
    diagnostics_write(&text);
    return LOCKED(context, api_add_blob(context, HM_OK, &text, json));
}

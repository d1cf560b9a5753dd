#include "core/diagnostics.h"

#include "core/json_write.h"

static const diagnostic_kind KINDS[] = {
#define X(name, code, severity, status, meaning, fix) \
    {code, meaning, fix, HM_SEVERITY_##severity, HM_ERROR_##status},
    DIAGNOSTICS(X)
#undef X
};

const diagnostic_kind *diagnostic_kind_of(diagnostic_code code) {
    return &KINDS[code];
}

const char *diagnostic_severity_name(hm_severity severity) {
    static const char *const NAMES[] = {"error", "warning", "info"};
    return NAMES[severity];
}

void diagnostics_write(buffer *json) {
    json_open(json, NULL, '[');
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        json_open(json, NULL, '{');
        json_put_string(json, "code", KINDS[i].code);
        json_put_string(json, "severity", diagnostic_severity_name(KINDS[i].severity));
        json_put_string(json, "meaning", KINDS[i].meaning);
        json_put_string(json, "fix", KINDS[i].fix);
        json_close(json, '}');
    }
    json_close(json, ']');
}

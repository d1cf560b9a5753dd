#include "api/loading.h"
#include "asset/load.h"
#include "material/schema.h"
#include "shader/builtin.h"
#include "shader/reflect.h"

enum { MOST_BUILTINS = 8 };

static hm_status load(hm_context *context, const hm_load_desc *desc, hm_shader *out) {
    loading loading;
    REQUIRE(out);
    TRY(loading_begin(&loading, context, desc, "<shader>"));
    shader *shader = load_shader(&loading.loader, loading.desc.path, loading.desc.text);
    TRY(loading_end(&loading, shader));
    return api_add(context, HANDLE_SHADER, shader, &out->id);
}

hm_status hm_shader_load(hm_context *context, const hm_load_desc *desc, hm_shader *shader) {
    return LOCKED(context, load(context, desc, shader));
}

hm_status hm_shader_destroy(hm_context *context, hm_shader shader) {
    return api_destroy(context, HANDLE_SHADER, shader.id);
}

static hm_status write_json(hm_context *context, hm_shader handle, void (*write)(const shader *, buffer *),
                            hm_blob *out) {
    GET(const shader, shader, HANDLE_SHADER, handle);
    buffer json = {.host = &context->host};
    write(shader, &json);
    return api_add_blob(context, HM_OK, &json, out);
}

hm_status hm_shader_reflect(hm_context *context, hm_shader shader, hm_blob *json) {
    return LOCKED(context, write_json(context, shader, reflect_write, json));
}

static hm_status write_base_schema(hm_context *context, hm_blob *out) {
    shader *builtins[MOST_BUILTINS] = {0};
    size_t count = 0;
    report report;
    report_init(&report, &context->host);
    for (const char *const *name = builtin_shader_names(); *name && count < MOST_BUILTINS; name++)
        builtins[count++] = assets_shader(&context->assets, *name, (include_paths){0}, &report);
    hm_status status = report_status(&report);
    buffer json = {.host = &context->host};
    if (status == HM_OK)
        schema_write_for_all((const shader *const *)builtins, count, &json);
    while (count > 0)
        object_release(builtins[--count]);
    report_free(&report);
    return api_add_blob(context, status, &json, out);
}

hm_status hm_shader_schema(hm_context *context, hm_shader shader, hm_blob *json) {
    return LOCKED(context, shader.id ? write_json(context, shader, schema_write_for_shader, json)
                                     : write_base_schema(context, json));
}

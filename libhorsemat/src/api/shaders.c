/* Implements loading a shader, and the queries that do not depend on a variant. */
#include "api/loading.h"
#include "asset/load.h"
#include "material/c_header.h"
#include "material/schema.h"
#include "shader/builtin.h"

enum { MAX_BUILTINS = 8 };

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

static hm_status hash_shader(hm_context *context, hm_shader handle, uint64_t *hash) {
    GET(const shader, shader, HANDLE_SHADER, handle);
    REQUIRE(hash);
    *hash = shader->identity;
    return HM_OK;
}

hm_status hm_shader_hash(hm_context *context, hm_shader shader, uint64_t *hash) {
    return LOCKED(context, hash_shader(context, shader, hash));
}

static hm_status count_parameters(hm_context *context, hm_shader handle, size_t *count) {
    GET(const shader, shader, HANDLE_SHADER, handle);
    REQUIRE(count);
    *count = shader->properties.count;
    return HM_OK;
}

hm_status hm_shader_parameter_count(hm_context *context, hm_shader shader, size_t *count) {
    return LOCKED(context, count_parameters(context, shader, count));
}

static uint32_t flags_of(const property *property) {
    bool takes_texture = property_takes_texture(property);
    return (takes_texture ? HM_PARAMETER_FLAG_TAKES_TEXTURE : 0) |
           (takes_texture && property_is_srgb(property) ? HM_PARAMETER_FLAG_SRGB : 0) |
           (property->flags & PROPERTY_IS_NORMAL ? HM_PARAMETER_FLAG_NORMAL : 0) |
           (property->flags & PROPERTY_IS_OCCLUSION ? HM_PARAMETER_FLAG_OCCLUSION : 0) |
           (property->flags & PROPERTY_IS_HDR ? HM_PARAMETER_FLAG_HDR : 0);
}

static hm_status get_parameter(hm_context *context, hm_shader handle, size_t index, hm_parameter *out) {
    _Static_assert((int)HM_PARAMETER_TYPE_TEXTURE_CUBE == PROPERTY_TEXTURE_CUBE, "the two lists are one");
    GET(const shader, shader, HANDLE_SHADER, handle);
    REQUIRE(out);
    if (index >= shader->properties.count)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "%s has %zu parameters", shader->name, shader->properties.count);
    const property *property = &shader->properties.items[index];
    hm_parameter known = {.name = property->name,
                          .keyword =
                              property->flags & PROPERTY_IS_MAP ? shader->keywords[property->keyword] : NULL,
                          .default_value = &property->default_value,
                          .type = (hm_parameter_type)property->type,
                          .offset = property->offset,
                          .size = 4 * property_type_of(property->type)->words,
                          .min = property->minimum,
                          .max = property->maximum,
                          .flags = flags_of(property)};
    return WRITE_STRUCT(out, &known);
}

hm_status hm_shader_parameter_get(hm_context *context, hm_shader shader, size_t index,
                                  hm_parameter *parameter) {
    return LOCKED(context, get_parameter(context, shader, index, parameter));
}

static size_t keyword_count(const shader *shader) {
    size_t count = 0;
    while (shader->keywords[count])
        count++;
    return count;
}

static hm_status count_keywords(hm_context *context, hm_shader handle, size_t *count) {
    GET(const shader, shader, HANDLE_SHADER, handle);
    REQUIRE(count);
    *count = keyword_count(shader);
    return HM_OK;
}

hm_status hm_shader_keyword_count(hm_context *context, hm_shader shader, size_t *count) {
    return LOCKED(context, count_keywords(context, shader, count));
}

static hm_status get_keyword(hm_context *context, hm_shader handle, size_t index, const char **name) {
    GET(const shader, shader, HANDLE_SHADER, handle);
    REQUIRE(name);
    if (index >= keyword_count(shader))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "%s has %zu keywords", shader->name, keyword_count(shader));
    *name = shader->keywords[index];
    return HM_OK;
}

hm_status hm_shader_keyword_get(hm_context *context, hm_shader shader, size_t index, const char **name) {
    return LOCKED(context, get_keyword(context, shader, index, name));
}

static hm_status write_text(hm_context *context, hm_shader handle, void (*write)(const shader *, buffer *),
                            hm_blob *out) {
    GET(const shader, shader, HANDLE_SHADER, handle);
    buffer text = {.host = &context->host};
    write(shader, &text);
    return api_add_blob(context, HM_OK, &text, out);
}

hm_status hm_shader_c_header(hm_context *context, hm_shader shader, hm_blob *text) {
    return LOCKED(context, write_text(context, shader, c_header_write, text));
}

static hm_status write_base_schema(hm_context *context, hm_blob *out) {
    shader *builtins[MAX_BUILTINS] = {0};
    size_t count = 0;
    report report;
    report_init(&report, &context->host);
    for (const char *const *name = builtin_shader_names(); *name && count < MAX_BUILTINS; name++)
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
    return LOCKED(context, shader.id ? write_text(context, shader, schema_write_for_shader, json)
                                     : write_base_schema(context, json));
}

/* Implements materials. */
#include "api/loading.h"
#include "asset/load.h"
#include "core/json_write.h"

static hm_status load_definition(hm_context *context, const hm_load_desc *desc, definition **out) {
    loading loading;
    TRY(loading_begin(&loading, context, desc, "<material>"));
    *out = load_material(&loading.loader, loading.desc.path, loading.desc.text);
    return loading_end(&loading, *out);
}

hm_status api_add_material(hm_context *context, definition *definition, hm_material *out) {
    if (assets_list_definition(&context->assets, definition))
        return api_add(context, HANDLE_MATERIAL, definition, &out->id);
    object_release(definition);
    return FAIL_MEMORY();
}

static hm_status load(hm_context *context, const hm_load_desc *desc, hm_material *out) {
    definition *definition;
    REQUIRE(out);
    TRY(load_definition(context, desc, &definition));
    return api_add_material(context, definition, out);
}

hm_status hm_material_load(hm_context *context, const hm_load_desc *desc, hm_material *material) {
    return LOCKED(context, load(context, desc, material));
}

static hm_status replace(hm_context *context, hm_material handle, const hm_load_desc *desc) {
    definition *fresh;
    GET(definition, current, HANDLE_MATERIAL, handle);
    TRY(load_definition(context, desc, &fresh));
    definition_replace(current, fresh);
    return HM_OK;
}

hm_status hm_material_replace(hm_context *context, hm_material material, const hm_load_desc *desc) {
    return LOCKED(context, replace(context, material, desc));
}

static hm_status get_name(hm_context *context, hm_material handle, hm_blob *out) {
    GET(const definition, material, HANDLE_MATERIAL, handle);
    return api_add_text(context, material->name, out);
}

hm_status hm_material_name(hm_context *context, hm_material material, hm_blob *text) {
    return LOCKED(context, get_name(context, material, text));
}

static hm_status list_ancestors(hm_context *context, hm_material handle, hm_blob *out) {
    GET(const definition, material, HANDLE_MATERIAL, handle);
    buffer json = {.host = &context->host};
    json_open(&json, NULL, '[');
    for (size_t i = 0; i < material->ancestors.count; i++)
        json_put_string(&json, NULL, material->ancestors.items[i]);
    json_close(&json, ']');
    return api_add_blob(context, HM_OK, &json, out);
}

hm_status hm_material_ancestors(hm_context *context, hm_material material, hm_blob *json) {
    return LOCKED(context, list_ancestors(context, material, json));
}

static hm_status get_shader(hm_context *context, hm_material handle, hm_shader *out) {
    GET(const definition, material, HANDLE_MATERIAL, handle);
    REQUIRE(out);
    return api_add(context, HANDLE_SHADER, object_retain(material->settings.shader), &out->id);
}

hm_status hm_material_shader(hm_context *context, hm_material material, hm_shader *shader) {
    return LOCKED(context, get_shader(context, material, shader));
}

hm_status hm_material_destroy(hm_context *context, hm_material material) {
    return api_destroy(context, HANDLE_MATERIAL, material.id);
}

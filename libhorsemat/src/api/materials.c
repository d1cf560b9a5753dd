/* Implements materials, and libraries of them. */
#include "api/loading.h"
#include "asset/library.h"
#include "core/json_write.h"

static hm_status load_definition(hm_context *context, const hm_load_desc *desc, definition **out) {
    loading loading;
    TRY(loading_begin(&loading, context, desc, "<material>"));
    *out = load_material(&loading.loader, loading.desc.path, loading.desc.text);
    return loading_end(&loading, *out);
}

/* Creates a handle for a definition, and takes over the caller's reference. */
static hm_status add_material(hm_context *context, definition *definition, hm_material *out) {
    if (assets_list_definition(&context->assets, definition))
        return api_add(context, HANDLE_MATERIAL, definition, &out->id);
    object_release(definition);
    return FAIL_MEMORY();
}

static hm_status load(hm_context *context, const hm_load_desc *desc, hm_material *out) {
    definition *definition;
    REQUIRE(out);
    TRY(load_definition(context, desc, &definition));
    return add_material(context, definition, out);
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

/* Reads a library with the lock released, so that other threads can keep drawing. */
static hm_status read_library(hm_context *context, loading *loading, library **out) {
    if (loading->desc.text)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a library is loaded from a path, not from text");
    hm_status status = loading_unlock(loading, context);
    if (status == HM_OK)
        status = library_load(&loading->loader, loading->desc.path, loading->desc.lists_files, out);
    TRY(loading_lock(loading, context));
    return status;
}

static hm_status load_library(hm_context *context, const hm_load_desc *desc, hm_library *out) {
    loading loading;
    library *library = NULL;
    REQUIRE(out);
    TRY(loading_begin(&loading, context, desc, NULL));
    hm_status status = read_library(context, &loading, &library);
    loader_free(&loading.loader);
    if (status == HM_OK)
        return api_add(context, HANDLE_LIBRARY, library, &out->id);
    object_release(library);
    return status;
}

hm_status hm_library_load(hm_context *context, const hm_load_desc *desc, hm_library *library) {
    return LOCKED(context, load_library(context, desc, library));
}

static hm_status count_entries(hm_context *context, hm_library handle, size_t *count) {
    GET(const library, library, HANDLE_LIBRARY, handle);
    REQUIRE(count);
    *count = library->entries.count;
    return HM_OK;
}

hm_status hm_library_count(hm_context *context, hm_library library, size_t *count) {
    return LOCKED(context, count_entries(context, library, count));
}

static hm_status get_entry(hm_context *context, hm_library handle, size_t index, hm_library_entry *out) {
    GET(const library, library, HANDLE_LIBRARY, handle);
    REQUIRE(out);
    if (index >= library->entries.count)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the library has %zu materials", library->entries.count);
    const library_entry *entry = &library->entries.items[index];
    hm_library_entry known = {.key = entry->key,
                              .path = entry->path,
                              .root = entry->root,
                              .name = entry->status == HM_OK ? entry->name : NULL,
                              .shader = entry->status == HM_OK ? entry->shader : NULL};
    return WRITE_STRUCT(out, &known);
}

hm_status hm_library_get(hm_context *context, hm_library library, size_t index, hm_library_entry *entry) {
    return LOCKED(context, get_entry(context, library, index, entry));
}

static hm_status get_table(hm_context *context, hm_library handle, hm_blob *out) {
    GET(const library, library, HANDLE_LIBRARY, handle);
    buffer strings = {.host = &context->host};
    library_write_table(library, &strings);
    return api_add_blob(context, HM_OK, &strings, out);
}

hm_status hm_library_table(hm_context *context, hm_library library, hm_blob *strings) {
    return LOCKED(context, get_table(context, library, strings));
}

static hm_status find(hm_context *context, hm_library handle, const char *key, hm_material *out,
                      size_t *index) {
    GET(const library, library, HANDLE_LIBRARY, handle);
    REQUIRE(key);
    size_t found;
    TRY(library_find(library, key, &found));
    if (index)
        *index = found;
    const library_entry *entry = &library->entries.items[found];
    if (out && entry->status != HM_OK)
        return FAIL(entry->status, "%s", entry->message);
    return out ? add_material(context, object_retain(entry->definition), out) : HM_OK;
}

hm_status hm_library_find(hm_context *context, hm_library library, const char *key, hm_material *material,
                          size_t *index) {
    return LOCKED(context, find(context, library, key, material, index));
}

static hm_status list_files(hm_context *context, hm_library handle, hm_blob *out) {
    GET(const library, library, HANDLE_LIBRARY, handle);
    if (!library->lists_files)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "this library was loaded without lists_files");
    buffer json = {.host = &context->host};
    library_write_files(library, &json);
    return api_add_blob(context, HM_OK, &json, out);
}

hm_status hm_library_files(hm_context *context, hm_library library, hm_blob *json) {
    return LOCKED(context, list_files(context, library, json));
}

hm_status hm_library_destroy(hm_context *context, hm_library library) {
    return api_destroy(context, HANDLE_LIBRARY, library.id);
}

/* Implements libraries of materials. */
#include "api/loading.h"
#include "asset/library.h"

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
    return out ? api_add_material(context, object_retain(entry->definition), out) : HM_OK;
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

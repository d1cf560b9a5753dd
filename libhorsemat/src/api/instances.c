/* Implements instances, except for their parameters, which are in parameters.c. */
#include "api/loading.h"
#include "asset/load.h"
#include "material/describe.h"
#include "material/digest.h"
#include "material/pack.h"

static hm_status create(hm_context *context, hm_material handle, hm_instance *out) {
    GET(definition, material, HANDLE_MATERIAL, handle);
    REQUIRE(out);
    return api_add(context, HANDLE_INSTANCE, instance_create(material), &out->id);
}

hm_status hm_instance_create(hm_context *context, hm_material material, hm_instance *instance) {
    return LOCKED(context, create(context, material, instance));
}

hm_status hm_instance_destroy(hm_context *context, hm_instance instance) {
    return api_destroy(context, HANDLE_INSTANCE, instance.id);
}

static hm_status set_json(hm_context *context, hm_instance handle, const hm_load_desc *desc) {
    GET_INSTANCE(handle);
    loading loading;
    TRY(loading_begin(&loading, context, desc, "<overrides>"));
    settings settings = {0};
    settings_change_shader(&settings, instance_shader(instance));
    load_overrides(&loading.loader, loading.desc.path, loading.desc.text, &settings);
    hm_status status = loading_end(&loading, NULL);
    if (status == HM_OK)
        status = instance_set_all(instance, &settings);
    settings_free(&settings);
    return status;
}

hm_status hm_instance_set_json(hm_context *context, hm_instance instance, const hm_load_desc *desc) {
    return LOCKED(context, set_json(context, instance, desc));
}

static hm_status describe(hm_context *context, hm_instance handle, void (*write)(const instance *, buffer *),
                          hm_blob *out) {
    GET_INSTANCE(handle);
    buffer json = {.host = &context->host};
    write(instance, &json);
    return api_add_blob(context, HM_OK, &json, out);
}

hm_status hm_instance_describe(hm_context *context, hm_instance instance, hm_blob *json) {
    return LOCKED(context, describe(context, instance, describe_instance, json));
}

hm_status hm_instance_variant(hm_context *context, hm_instance instance, hm_blob *json) {
    return LOCKED(context, describe(context, instance, describe_variant, json));
}

static hm_status get_states(hm_context *context, hm_instance handle, hm_states *out) {
    GET_INSTANCE(handle);
    REQUIRE(out);
    hm_states known = describe_states(instance);
    return WRITE_STRUCT(out, &known);
}

hm_status hm_instance_get_states(hm_context *context, hm_instance instance, hm_states *states) {
    return LOCKED(context, get_states(context, instance, states));
}

static hm_status get_keywords(hm_context *context, hm_instance handle, uint64_t *enabled, uint64_t *listed) {
    GET_INSTANCE(handle);
    if (enabled)
        *enabled = instance_keywords(instance);
    if (listed)
        *listed = instance->definition->keywords;
    return HM_OK;
}

hm_status hm_instance_get_keywords(hm_context *context, hm_instance instance, uint64_t *enabled,
                                   uint64_t *listed) {
    return LOCKED(context, get_keywords(context, instance, enabled, listed));
}

static hm_status pack(hm_context *context, hm_instance handle, void *block, size_t capacity, size_t *size) {
    GET_INSTANCE(handle);
    REQUIRE(size);
    *size = instance_shader(instance)->block_size;
    if (block && capacity < *size)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the block takes %zu bytes, not %zu", *size, capacity);
    if (block)
        pack_instance(instance, block);
    return HM_OK;
}

hm_status hm_instance_pack(hm_context *context, hm_instance instance, void *block, size_t capacity,
                           size_t *size) {
    return LOCKED(context, pack(context, instance, block, capacity, size));
}

static hm_status get_revision(hm_context *context, hm_instance handle, uint64_t *revision) {
    GET_INSTANCE(handle);
    REQUIRE(revision);
    *revision = instance->revision;
    return HM_OK;
}

hm_status hm_instance_revision(hm_context *context, hm_instance instance, uint64_t *revision) {
    return LOCKED(context, get_revision(context, instance, revision));
}

static hm_status find_digest(hm_context *context, hm_instance handle, const char *cache, uint64_t *out) {
    REQUIRE(out);
    GET_INSTANCE(handle);
    *out = digest_instance(instance, cache);
    return HM_OK;
}

hm_status hm_instance_digest(hm_context *context, hm_instance instance, const char *cache_folder,
                             uint64_t *digest) {
    return LOCKED(context, find_digest(context, instance, cache_folder, digest));
}

static hm_status find_file_stamp(hm_context *context, hm_instance handle, uint64_t *out) {
    REQUIRE(out);
    GET_INSTANCE(handle);
    *out = digest_file_stamps(instance);
    return HM_OK;
}

hm_status hm_instance_file_stamp(hm_context *context, hm_instance instance, uint64_t *stamp) {
    return LOCKED(context, find_file_stamp(context, instance, stamp));
}

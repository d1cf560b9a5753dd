/* Implements the context, and the checks that all exported functions make. */
#include "api/api.h"

#include <math.h>
#include <string.h>

#define STRING_OF(number) #number
#define VERSION_OF(major, minor, patch) STRING_OF(major) "." STRING_OF(minor) "." STRING_OF(patch)

/* No descriptor will grow this large, so a larger struct_size must be uninitialised. */
enum { MAX_STRUCT_SIZE = 4096 };

const char *hm_version(void) {
    return VERSION_OF(HM_VERSION_MAJOR, HM_VERSION_MINOR, HM_VERSION_PATCH);
}

const char *hm_error_message(void) {
    return status_message();
}

hm_status hm_context_create(const hm_context_desc *given, hm_context **out) {
    hm_context_desc desc;
    REQUIRE(out);
    TRY(READ_STRUCT(given, &desc));
    if (!desc.find_file != !desc.read_file)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "set both find_file and read_file, or neither");
    const host host = {.reallocate = desc.reallocate,
                       .log = desc.log,
                       .user = desc.user,
                       .find_file = desc.find_file,
                       .read_file = desc.read_file,
                       .decode_image = desc.decode_image};
    hm_context *context = host_alloc(&host, sizeof *context);
    if (!context || !(context->lock = os_monitor_create(&host))) {
        host_free(&host, context);
        return FAIL_MEMORY();
    }
    context->host = host;
    context->users = 1;
    context->preview.host = &context->host;
    context->preview.scenery.assets = &context->assets;
    pool_init(&context->handles, &context->host);
    assets_init(&context->assets, &context->host);
    context->watcher = (watcher){.assets = &context->assets, .lock = context->lock};
    report_init(&context->watcher.report, &context->host);
    *out = context;
    return HM_OK;
}

hm_status hm_context_destroy(hm_context *context) {
    REQUIRE(context);
    if (context->is_destroyed) /* a device is still keeping its memory alive */
        return FAIL(HM_ERROR_INVALID_HANDLE, "the context is destroyed");
    os_monitor_enter(context->lock);
    context->is_destroyed = true;
    watcher_stop(&context->watcher);
    assets_free(&context->assets);
    pool_free(&context->handles);
    api_leave_and_release(context);
    return HM_OK;
}

void api_leave_and_release(hm_context *context) {
    bool is_last = --context->users == 0;
    os_monitor_leave(context->lock);
    if (!is_last)
        return;
    const host host = context->host;
    for (size_t i = 0; i < context->parameters.count; i++)
        host_free(&host, context->parameters.items[i].name);
    host_free(&host, context->parameters.items);
    report_free(&context->watcher.report);
    preview_free(&context->preview);
    pool_free(&context->handles);
    os_monitor_destroy(&host, context->lock);
    host_free(&host, context);
}

hm_status api_leave(hm_context *context, hm_status status) {
    os_monitor_leave(context->lock);
    return status;
}

void api_fail_handle(handle_kind kind, uint64_t id) {
    static const char *const NAMES[] = {"blob",    "report", "shader",      "texture", "material", "instance",
                                        "library", "mesh",   "environment", "scene",   "boundary"};
    status_set_message("the %s handle is %s", NAMES[kind],
                       id ? "destroyed, or belongs to another context or type" : "null");
}

hm_status api_add(hm_context *context, handle_kind kind, void *object, uint64_t *id) {
    return object ? pool_add(&context->handles, (int)kind, object, id) : FAIL_MEMORY();
}

static hm_status destroy(hm_context *context, handle_kind kind, uint64_t id) {
    GET(void, object, kind, (hm_blob){id});
    if (kind == HANDLE_TEXTURE && --((texture *)object)->handle_count == 0)
        assets_forget_texture(&context->assets, object);
    pool_remove(&context->handles, id);
    return HM_OK;
}

hm_status api_destroy(hm_context *context, handle_kind kind, uint64_t id) {
    return LOCKED(context, destroy(context, kind, id));
}

static hm_status read_size(const void *given, size_t minimum, size_t *size) {
    memcpy(size, given, sizeof *size);
    if (*size < minimum || *size > MAX_STRUCT_SIZE)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a struct_size is %zu; set it to the sizeof its struct",
                    *size);
    return HM_OK;
}

hm_status api_check_reserved(uint32_t value) {
    return value ? FAIL(HM_ERROR_UNSUPPORTED, "a descriptor sets a field that is newer than horsemat %s",
                        hm_version())
                 : HM_OK;
}

hm_status api_check_numbers(const char *name, const float *numbers, size_t count, float minimum) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]) || numbers[i] < minimum)
            return FAIL(HM_ERROR_OUT_OF_RANGE, "%s must be finite%s", name,
                        minimum == 0 ? ", and not negative" : "");
    return HM_OK;
}

hm_status api_read_struct(const void *given, void *known, size_t minimum, size_t size) {
    memset(known, 0, size);
    if (!given)
        return HM_OK;
    size_t given_size;
    TRY(read_size(given, minimum, &given_size));
    for (size_t i = size; i < given_size; i++)
        TRY(api_check_reserved(((const uint8_t *)given)[i]));
    memcpy(known, given, MIN(size, given_size));
    return HM_OK;
}

hm_status api_write_struct(void *given, const void *known, size_t minimum, size_t size) {
    size_t given_size;
    TRY(read_size(given, minimum, &given_size));
    memset(given, 0, given_size);
    memcpy(given, known, MIN(size, given_size));
    memcpy(given, &given_size, sizeof given_size);
    return HM_OK;
}

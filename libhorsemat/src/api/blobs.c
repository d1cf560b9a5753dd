/* Implements blobs, which return bytes and text to the caller. */
#include "api/api.h"

typedef struct blob {
    object base;
    buffer contents;
} blob;

static void finalize(void *self) {
    buffer_free(&((blob *)self)->contents);
}

hm_status api_add_blob(hm_context *context, hm_status status, buffer *contents, hm_blob *out) {
    if (status == HM_OK)
        status = out ? buffer_status(contents) : FAIL(HM_ERROR_INVALID_ARGUMENT, "the blob to fill is NULL");
    blob *blob = status == HM_OK ? object_create(&context->host, sizeof *blob, finalize) : NULL;
    if (!blob) {
        buffer_free(contents);
        return status == HM_OK ? FAIL_MEMORY() : status;
    }
    blob->contents = *contents;
    *contents = (buffer){.host = contents->host};
    return api_add(context, HANDLE_BLOB, blob, &out->id);
}

static hm_status get(hm_context *context, hm_blob handle, const char **data, size_t *size) {
    GET(const blob, blob, HANDLE_BLOB, handle);
    REQUIRE(data);
    *data = buffer_text(&blob->contents);
    if (size)
        *size = blob->contents.size;
    return HM_OK;
}

hm_status hm_blob_get(hm_context *context, hm_blob blob, const char **data, size_t *size) {
    return LOCKED(context, get(context, blob, data, size));
}

hm_status hm_blob_destroy(hm_context *context, hm_blob blob) {
    return api_destroy(context, HANDLE_BLOB, blob.id);
}

hm_status api_add_text(hm_context *context, const char *text, hm_blob *blob) {
    buffer copy = {.host = &context->host};
    buffer_add(&copy, text);
    return api_add_blob(context, HM_OK, &copy, blob);
}

/* Declares what the exported functions share: the context, its lock, and the checks of handles and
   descriptors.

   Most exported functions only take the lock, and call a static function that does the work. */
#pragma once

#include "asset/watcher.h"
#include "core/os.h"
#include "core/pool.h"
#include "preview/preview.h"

struct hm_context {
    host host;
    os_monitor *lock;
    pool handles;
    assets assets;
    preview preview;
    watcher watcher;
    hm_device *devices; /* a linked list */
    /* The names behind hm_parameter_key. Each caches its property's index in the shader that it was last used
       with. */
    ARRAY(struct cached_parameter {
        char *name;
        uint64_t shader_hash;
        size_t position;
    })
    parameters;
    bool is_destroyed;
    uint32_t users; /* the number of devices, plus one until hm_context_destroy */
};

typedef enum handle_kind {
    HANDLE_BLOB,
    HANDLE_REPORT,
    HANDLE_SHADER,
    HANDLE_TEXTURE,
    HANDLE_MATERIAL,
    HANDLE_INSTANCE,
    HANDLE_LIBRARY,
    HANDLE_MESH,
    HANDLE_ENVIRONMENT,
    HANDLE_SCENE,
    HANDLE_BOUNDARY,
} handle_kind;

/* Evaluates `call` with the context's lock held. */
#define LOCKED(context, call) \
    ((context) ? api_leave(context, (os_monitor_enter((context)->lock), (call))) : FAIL_NULL(context))

#define FAIL_NULL(argument) FAIL(HM_ERROR_INVALID_ARGUMENT, #argument " is NULL")
#define FAIL_HANDLE(kind, id) (api_fail_handle(kind, id), HM_ERROR_INVALID_HANDLE)

/* Returns from the calling function if a pointer is NULL. */
#define REQUIRE(argument) TRY((argument) ? HM_OK : FAIL_NULL(argument))

/* Declares `name` as the object behind a handle, or returns from the calling function. */
#define GET(type, name, kind, handle)                                                                     \
    type *name = pool_get(&context->handles, kind, (handle).id); /* NOLINT(bugprone-macro-parentheses) */ \
    if (!(name))                                                                                          \
    return FAIL_HANDLE(kind, (handle).id)

/* Declares `instance` from a handle, and brings it up to date with its material. */
#define GET_INSTANCE(handle)                          \
    GET(instance, instance, HANDLE_INSTANCE, handle); \
    instance_sync(instance)

/* Releases the context's lock, and returns `status`. */
hm_status api_leave(hm_context *context, hm_status status);

/* Sets the error message for an invalid handle. */
void api_fail_handle(handle_kind kind, uint64_t id);

/* Creates a handle for an object, and takes over the caller's reference. A NULL object means that memory ran
   out. */
hm_status api_add(hm_context *context, handle_kind kind, void *object, uint64_t *id);
hm_status api_destroy(hm_context *context, handle_kind kind, uint64_t id);

/* Releases the lock and one user of the context, and frees the context if that was the last. The caller must
   hold the lock. */
void api_leave_and_release(hm_context *context);

/* The size that each struct had when it was first released, which is its smallest valid struct_size. */
/* clang-format off */
#define FIRST_SIZE(pointer) _Generic(*(pointer),                                                  \
    hm_bake_desc: 104, hm_bake_stats: 64,                                                         \
    hm_context_desc: 48, hm_device_desc: 32, hm_diagnostic: 80, hm_environment_desc: 48,          \
    hm_image: 32, hm_library_entry: 48, hm_light: 80, hm_load_desc: 56, hm_mesh_desc: 80,         \
    hm_parameter: 56, hm_render_desc: 192, hm_render_stats: 72, hm_parameter_setting: 96, hm_shrink_desc: 40,          \
    hm_states: 48, hm_texture_desc: 40, hm_variant_desc: 40)
/* clang-format on */

/* These copy a struct that starts with struct_size from and to the caller, who may have been built against
   another version of the header. Reading a NULL `given` gives all defaults. */
#define READ_STRUCT(given, known) api_read_struct(given, known, FIRST_SIZE(known), sizeof *(known))
#define WRITE_STRUCT(given, known) api_write_struct(given, known, FIRST_SIZE(known), sizeof *(known))
hm_status api_read_struct(const void *given, void *known, size_t minimum, size_t size);
hm_status api_write_struct(void *given, const void *known, size_t minimum, size_t size);

/* Fails unless a descriptor's `reserved` field is 0, since a later version may give it a meaning. */
hm_status api_check_reserved(uint32_t value);

/* Creates a handle for a definition, and takes over the caller's reference. */
hm_status api_add_material(hm_context *context, definition *definition, hm_material *out);

/* Moves a buffer's contents into a new blob. If `status` is a failure, it frees the buffer instead. */
hm_status api_add_blob(hm_context *context, hm_status status, buffer *contents, hm_blob *blob);

/* Copies the text into a new blob. */
hm_status api_add_text(hm_context *context, const char *text, hm_blob *blob);

/* Finds the report behind a handle. A null handle gives NULL. */
hm_status api_get_report(hm_context *context, hm_report handle, report **out);

/* Adds diagnostics to the caller's report. It looks the handle up again, since the report may have been
   destroyed while the lock was released. Returns that report, or NULL if there is none. */
report *api_merge_report(hm_context *context, hm_report handle, const report *from);

/* Finds the mesh behind a handle. A null handle gives the built-in shape, with enough detail for `target`. */
hm_status api_find_mesh(hm_context *context, hm_mesh handle, hm_shape shape, const image *target, mesh **out);

/* Checks that numbers are finite and at least `minimum`, which is 0 or -INFINITY. */
hm_status api_check_numbers(const char *name, const float *numbers, size_t count, float minimum);

/* Returns an image to the caller, and moves its pixels into a new blob. Call it without the lock. */
hm_status api_return_image(hm_context *context, const image *decoded, hm_image *out, hm_blob *storage);

/* Checks a caller's hm_image, and converts it. The pixels are not copied. */
hm_status api_read_image(const hm_image *given, image *out);

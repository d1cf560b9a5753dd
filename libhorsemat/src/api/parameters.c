/* Gets and sets an instance's parameters, by name or by key. */
#include "api/api.h"
#include "core/srgb.h"
#include "material/describe.h"

#include <string.h>

/* Identifies a parameter by its name or, if that is NULL, by its key. */
typedef struct parameter {
    const char *name;
    uint64_t key;
} parameter;

#define BY_NAME(text) ((parameter){.name = (text)})
#define BY_KEY(found) ((parameter){.key = (found).id})

static hm_status find(hm_context *context, hm_instance handle, parameter which, instance **found,
                      const property **out) {
    GET_INSTANCE(handle);
    *found = instance;
    if (which.name)
        return instance_find_property(instance, which.name, out);
    if (which.key == 0 || which.key > context->parameters.count)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a parameter needs a name, or a key from hm_parameter_lookup");
    struct cached_parameter *known = &context->parameters.items[which.key - 1];
    const shader *shader = instance_shader(instance);
    if (known->shader_hash != shader->hash) {
        TRY(instance_find_property(instance, known->name, out));
        *known =
            (struct cached_parameter){known->name, shader->hash, (size_t)(*out - shader->properties.items)};
    }
    *out = &shader->properties.items[known->position];
    return HM_OK;
}

/* Declares `instance` and `property`, or returns from the calling function if either is not found. */
#define FIND(handle, which)   \
    instance *instance;       \
    const property *property; \
    TRY(find(context, handle, which, &instance, &property))

static hm_status look_up(hm_context *context, const char *name, hm_parameter_key *key) {
    REQUIRE(name);
    REQUIRE(key);
    for (key->id = 1; key->id <= context->parameters.count; key->id++)
        if (strcmp(context->parameters.items[key->id - 1].name, name) == 0)
            return HM_OK;
    struct cached_parameter known = {.name = host_copy_string(&context->host, name)};
    if (known.name && ARRAY_PUSH(&context->host, context->parameters, known))
        return HM_OK;
    host_free(&context->host, known.name);
    return FAIL_MEMORY();
}

hm_status hm_parameter_lookup(hm_context *context, const char *name, hm_parameter_key *key) {
    return LOCKED(context, look_up(context, name, key));
}

static hm_status set_floats(hm_context *context, hm_instance handle, parameter which, const float *values,
                            size_t count) {
    FIND(handle, which);
    REQUIRE(values);
    return instance_set_floats(instance, property, values, count);
}

hm_status hm_instance_set_floats(hm_context *context, hm_instance instance, const char *name,
                                 const float *values, size_t count) {
    return LOCKED(context, set_floats(context, instance, BY_NAME(name), values, count));
}

hm_status hm_instance_set_floats_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                    const float *values, size_t count) {
    return LOCKED(context, set_floats(context, instance, BY_KEY(key), values, count));
}

hm_status hm_instance_set_float(hm_context *context, hm_instance instance, const char *name, float value) {
    return hm_instance_set_floats(context, instance, name, &value, 1);
}

static hm_status set_srgb(hm_context *context, hm_instance handle, const char *name, const float *values,
                          size_t count) {
    FIND(handle, BY_NAME(name));
    REQUIRE(values);
    if (property->type != PROPERTY_COLOR || count < 3 || count > 4)
        return FAIL(HM_ERROR_WRONG_TYPE, "sRGB is 3 or 4 numbers for a Color");
    float linear[4];
    for (size_t i = 0; i < count; i++)
        linear[i] = i < 3 ? srgb_to_linear(values[i]) : values[i];
    return instance_set_floats(instance, property, linear, count);
}

hm_status hm_instance_set_srgb(hm_context *context, hm_instance instance, const char *name,
                               const float *values, size_t count) {
    return LOCKED(context, set_srgb(context, instance, name, values, count));
}

static hm_status set_int(hm_context *context, hm_instance handle, parameter which, int32_t value) {
    FIND(handle, which);
    return instance_set_integer(instance, property, value);
}

hm_status hm_instance_set_int(hm_context *context, hm_instance instance, const char *name, int32_t value) {
    return LOCKED(context, set_int(context, instance, BY_NAME(name), value));
}

hm_status hm_instance_set_int_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                 int32_t value) {
    return LOCKED(context, set_int(context, instance, BY_KEY(key), value));
}

static hm_status set_texture(hm_context *context, hm_instance handle, parameter which, hm_texture image) {
    FIND(handle, which);
    if (!image.id)
        return instance_set_texture(instance, property, NULL);
    GET(texture, texture, HANDLE_TEXTURE, image);
    return instance_set_texture(instance, property, texture);
}

hm_status hm_instance_set_texture(hm_context *context, hm_instance instance, const char *name,
                                  hm_texture texture) {
    return LOCKED(context, set_texture(context, instance, BY_NAME(name), texture));
}

hm_status hm_instance_set_texture_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                     hm_texture texture) {
    return LOCKED(context, set_texture(context, instance, BY_KEY(key), texture));
}

static hm_status get_numbers(hm_context *context, hm_instance handle, parameter which, bool is_integer,
                             void *values, size_t count) {
    FIND(handle, which);
    REQUIRE(values);
    return instance_get_numbers(instance, property, is_integer, values, count);
}

hm_status hm_instance_get_floats(hm_context *context, hm_instance instance, const char *name, float *values,
                                 size_t count) {
    return LOCKED(context, get_numbers(context, instance, BY_NAME(name), false, values, count));
}

hm_status hm_instance_get_floats_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                    float *values, size_t count) {
    return LOCKED(context, get_numbers(context, instance, BY_KEY(key), false, values, count));
}

hm_status hm_instance_get_int(hm_context *context, hm_instance instance, const char *name, int32_t *value) {
    return LOCKED(context, get_numbers(context, instance, BY_NAME(name), true, value, 1));
}

hm_status hm_instance_get_int_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                 int32_t *value) {
    return LOCKED(context, get_numbers(context, instance, BY_KEY(key), true, value, 1));
}

static hm_status get_texture(hm_context *context, hm_instance handle, const char *name, hm_texture *out) {
    FIND(handle, BY_NAME(name));
    REQUIRE(out);
    const setting *setting = instance_setting(instance, property);
    out->id = 0;
    if (!setting || !setting->layers.count)
        return HM_OK;
    TRY(api_add(context, HANDLE_TEXTURE, object_retain(setting->layers.items[setting->entry.layer]),
                &out->id));
    setting->layers.items[setting->entry.layer]->handle_count++;
    return HM_OK;
}

hm_status hm_instance_get_texture(hm_context *context, hm_instance instance, const char *name,
                                  hm_texture *texture) {
    return LOCKED(context, get_texture(context, instance, name, texture));
}

static hm_status get_setting(hm_context *context, hm_instance handle, const char *name,
                             hm_parameter_setting *out) {
    FIND(handle, BY_NAME(name));
    REQUIRE(out);
    hm_parameter_setting known = describe_setting(instance_setting(instance, property));
    return WRITE_STRUCT(out, &known);
}

hm_status hm_instance_get_setting(hm_context *context, hm_instance instance, const char *name,
                                  hm_parameter_setting *setting) {
    return LOCKED(context, get_setting(context, instance, name, setting));
}

static hm_status get_texture_path(hm_context *context, hm_instance handle, const char *name, size_t layer,
                                  hm_blob *out) {
    FIND(handle, BY_NAME(name));
    const setting *setting = instance_setting(instance, property);
    if (!setting || layer >= setting->layers.count)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "\"%s\" has no texture at layer %zu", property->name, layer);
    return api_add_text(context, texture_label(setting->layers.items[layer]), out);
}

hm_status hm_instance_get_texture_path(hm_context *context, hm_instance instance, const char *name,
                                       size_t layer, hm_blob *text) {
    return LOCKED(context, get_texture_path(context, instance, name, layer, text));
}

static hm_status reset(hm_context *context, hm_instance handle, const char *name) {
    GET_INSTANCE(handle);
    return instance_reset(instance, name);
}

hm_status hm_instance_reset(hm_context *context, hm_instance instance, const char *name) {
    return LOCKED(context, reset(context, instance, name));
}

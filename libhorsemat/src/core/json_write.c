#include "core/json_write.h"

#include <inttypes.h>

static void add_quoted(buffer *json, const char *string) {
    buffer_add(json, "\"");
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_format(json, "\\%c", *at);
        else if ((unsigned char)*at < ' ')
            buffer_format(json, "\\u%04x", (unsigned)*at);
        else
            buffer_add_bytes(json, at, 1);
    }
    buffer_add(json, "\"");
}

static void begin_value(buffer *json, const char *key) {
    if (json->size && json->data[json->size - 1] != '{' && json->data[json->size - 1] != '[')
        buffer_add(json, ",");
    if (key) {
        add_quoted(json, key);
        buffer_add(json, ":");
    }
}

void json_open(buffer *json, const char *key, char bracket) {
    begin_value(json, key);
    buffer_add_bytes(json, &bracket, 1);
}

void json_close(buffer *json, char bracket) {
    buffer_add_bytes(json, &bracket, 1);
}

void json_put_raw(buffer *json, const char *key, const char *text) {
    begin_value(json, key);
    buffer_add(json, text);
}

void json_put_string(buffer *json, const char *key, const char *string) {
    begin_value(json, key);
    if (string)
        add_quoted(json, string);
    else
        buffer_add(json, "null");
}

void json_put_strings(buffer *json, const char *key, const char *const *strings) {
    json_open(json, key, '[');
    for (; *strings; strings++)
        json_put_string(json, NULL, *strings);
    json_close(json, ']');
}

void json_put_bool(buffer *json, const char *key, bool value) {
    json_put_raw(json, key, value ? "true" : "false");
}

void json_put_integer(buffer *json, const char *key, int64_t value) {
    begin_value(json, key);
    buffer_format(json, "%" PRId64, value);
}

void json_put_float(buffer *json, const char *key, float value) {
    begin_value(json, key);
    buffer_add_float(json, value);
}

void json_put_floats(buffer *json, const char *key, const float *values, size_t count) {
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_put_float(json, NULL, values[i]);
    json_close(json, ']');
}

/* Writes compact JSON into a buffer, and adds the commas. `key` is NULL inside an array. */
#pragma once

#include "core/buffer.h"

void json_open(buffer *json, const char *key, char bracket);
void json_close(buffer *json, char bracket);

void json_put_string(buffer *json, const char *key, const char *string);          /* NULL writes null */
void json_put_strings(buffer *json, const char *key, const char *const *strings); /* up to a NULL */
void json_put_bool(buffer *json, const char *key, bool value);
void json_put_integer(buffer *json, const char *key, int64_t value);
void json_put_float(buffer *json, const char *key, float value);
void json_put_floats(buffer *json, const char *key, const float *values, size_t count);

/* Writes text that is already JSON: either one value or, with a NULL key inside an object, several
   members. */
void json_put_raw(buffer *json, const char *key, const char *text);

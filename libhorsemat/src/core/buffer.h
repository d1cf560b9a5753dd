/* Implements a growable buffer of bytes or text, which is always followed by a zero byte. Initialise one with
   only its `host`.

   When memory runs out, `failed` is set and later additions do nothing, so check buffer_status once at the
   end. Numbers are written with a decimal point in every locale. */
#pragma once

#include "core/host.h"

#include <stdarg.h>

typedef struct buffer {
    const host *host;
    char *data;
    size_t size, capacity;
    bool failed;
} buffer;

/* Creates a buffer that takes over `data`, which must come from the host's allocator. */
buffer buffer_adopt(const host *host, void *data, size_t size);

/* Adds `size` bytes for the caller to fill, and returns them. Returns NULL when memory runs out. */
void *buffer_extend(buffer *buffer, size_t size);
void buffer_truncate(buffer *buffer, size_t size);
void buffer_add_bytes(buffer *buffer, const void *data, size_t size);
void buffer_add(buffer *buffer, const char *string);
void buffer_format(buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Writes the shortest decimal that reads back as `number`. */
void buffer_add_float(buffer *buffer, float number);

const char *buffer_text(const buffer *buffer); /* never NULL */
hm_status buffer_status(const buffer *buffer);
void buffer_free(buffer *buffer);

#include "core/buffer.h"

#include "core/os.h"

#include <float.h>
#include <string.h>

buffer buffer_adopt(const host *host, void *data, size_t size) {
    /* The capacity starts at 0, so that making room for the zero byte does not double the allocation. */
    buffer buffer = {.host = host, .data = data, .size = size};
    buffer_extend(&buffer, 0);
    return buffer;
}

void *buffer_extend(buffer *buffer, size_t size) {
    if (buffer->failed ||
        !host_reserve(buffer->host, &buffer->data, &buffer->capacity, buffer->size + size + 1, 1)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void buffer_truncate(buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void buffer_add_bytes(buffer *buffer, const void *data, size_t size) {
    void *room = buffer_extend(buffer, size);
    if (room && size)
        memcpy(room, data, size);
}

void buffer_add(buffer *buffer, const char *string) {
    buffer_add_bytes(buffer, string, strlen(string));
}

void buffer_vformat(buffer *buffer, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t length = os_format(NULL, 0, format, measured);
    va_end(measured);
    char *room = buffer_extend(buffer, length);
    if (room)
        os_format(room, length + 1, format, arguments);
}

void buffer_format(buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_add_float(buffer *buffer, float number) {
    size_t start = buffer->size;
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        buffer_truncate(buffer, start);
        buffer_format(buffer, "%.*g", digits, (double)number);
        if (buffer->failed || (float)os_parse_number(buffer->data + start, NULL) == number)
            return;
    }
}

const char *buffer_text(const buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

hm_status buffer_status(const buffer *buffer) {
    return buffer->failed ? FAIL_MEMORY() : HM_OK;
}

void buffer_free(buffer *buffer) {
    host_free(buffer->host, buffer->data);
    *buffer = (struct buffer){.host = buffer->host};
}

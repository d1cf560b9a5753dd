#include "core/host.h"

#include "core/os.h"

#include <stdlib.h>
#include <string.h>

static void *resize(const host *host, void *memory, size_t size) {
    size = MAX(size, 1);
    if (host->reallocate)
        return host->reallocate(host->user, memory, size);
    void *resized = realloc(memory, size);
    if (resized)
        os_expect_filling(resized, size);
    return resized;
}

void *host_alloc_raw(const host *host, size_t size) {
    return resize(host, NULL, size);
}

void *host_alloc(const host *host, size_t size) {
    void *memory = resize(host, NULL, size);
    return memory ? memset(memory, 0, size) : NULL;
}

char *host_copy_string(const host *host, const char *string) {
    size_t size = strlen(string) + 1;
    char *copy = resize(host, NULL, size);
    return copy ? memcpy(copy, string, size) : NULL;
}

void host_free(const host *host, void *memory) {
    if (!memory)
        return;
    if (host->reallocate)
        host->reallocate(host->user, memory, 0);
    else
        free(memory);
}

void host_log(const host *host, hm_severity severity, const char *format, ...) {
    if (!host->log)
        return;
    char message[STATUS_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    status_format(message, format, arguments);
    va_end(arguments);
    host->log(host->user, severity, message);
}

bool host_reserve(const host *host, void *items_address, size_t *capacity, size_t total, size_t item_size) {
    if (total <= *capacity)
        return true;
    size_t grown = MAX(MAX(total, 2 * *capacity), 4);
    if (grown > SIZE_MAX / item_size)
        return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = resize(host, items, grown * item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

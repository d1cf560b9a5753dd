/* Holds the callbacks of the embedding program, which is called the host: its allocator, log, virtual file
   system and image decoder. Each may be NULL. A context owns one `host`, and everything else borrows it. */
#pragma once

#include "core/status.h"

typedef struct host {
    void *(*reallocate)(void *user, void *memory, size_t size); /* NULL for the C library's */
    void (*log)(void *user, hm_severity severity, const char *message);
    void *user;
    int (*find_file)(void *user, const char *path, uint64_t *size, uint64_t *version);
    int (*read_file)(void *user, const char *path, void *bytes, size_t size);
    void (*decode_image)(void *user, const void *file, size_t size, hm_image_receiver receive, void *state);
} host;

/* These allocate through the host, and return NULL when memory runs out. host_alloc zeroes the memory, and
   host_alloc_raw does not. */
void *host_alloc(const host *host, size_t size);
void *host_alloc_raw(const host *host, size_t size);
char *host_copy_string(const host *host, const char *string);
void host_free(const host *host, void *memory);

void host_log(const host *host, hm_severity severity, const char *format, ...) PRINTF_LIKE(3, 4);

/* Defines a growable array, empty when zeroed. Release it with host_free(host, array.items). */
#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `total` items. Returns false when memory runs out. */
#define ARRAY_RESERVE(host, array, total) \
    host_reserve(host, &(array).items, &(array).capacity, total, sizeof *(array).items)

/* Appends one item. Returns false when memory runs out. */
#define ARRAY_PUSH(host, array, item) \
    (ARRAY_RESERVE(host, array, (array).count + 1) && ((array).items[(array).count++] = (item), true))

bool host_reserve(const host *host, void *items_address, size_t *capacity, size_t total, size_t item_size);

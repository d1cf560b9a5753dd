#include "core/arena.h"

#include "core/os.h"

#include <stdalign.h>
#include <string.h>

enum { FIRST_BLOCK = 256, MAX_BLOCK = 64 * 1024, ALIGNMENT = 16 };

typedef struct arena_block {
    struct arena_block *older;
    size_t used, size;
    alignas(ALIGNMENT) char data[];
} arena_block;

void *arena_alloc(arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    arena_block *block = arena->newest;
    if (!block || block->size - block->used < size) {
        size_t usual = block ? MIN(2 * block->size, MAX_BLOCK) : MAX(arena->first_size, FIRST_BLOCK);
        block = host_alloc_raw(arena->host, sizeof *block + MAX(size, usual));
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        *block = (arena_block){.older = arena->newest, .size = MAX(size, usual)};
        arena->newest = block;
    }
    block->used += size;
    return memset(block->data + block->used - size, 0, size);
}

const char *arena_copy(arena *arena, const char *string, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return copy ? memcpy(copy, string, length) : "";
}

const char *arena_string(arena *arena, const char *string) {
    return string ? arena_copy(arena, string, strlen(string)) : NULL;
}

const char *arena_vformat(arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = os_format(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *string = arena_alloc(arena, size);
    if (!string)
        return "";
    os_format(string, size, format, arguments);
    return string;
}

const char *arena_format(arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *string = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return string;
}

void arena_free(arena *arena) {
    while (arena->newest) {
        arena_block *older = arena->newest->older;
        host_free(arena->host, arena->newest);
        arena->newest = older;
    }
}

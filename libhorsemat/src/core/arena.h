/* Implements an arena, whose many small allocations are freed together. Start one as `{.host = host}`.

   When memory runs out, `failed` is set and stays set. The string functions then return "", so code that
   builds strings may check once, at the end. */
#pragma once

#include "core/host.h"

#include <stdarg.h>

typedef struct arena {
    const host *host;
    struct arena_block *newest;
    size_t first_size; /* the size of the first block, in bytes; 0 for the default */
    bool failed;
} arena;

/* Allocates zeroed memory that is aligned for any type. Returns NULL when memory runs out. */
void *arena_alloc(arena *arena, size_t size);
const char *arena_copy(arena *arena, const char *string, size_t length);
const char *arena_string(arena *arena, const char *string); /* NULL stays NULL */
const char *arena_format(arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_vformat(arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void arena_free(arena *arena);

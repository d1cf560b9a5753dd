/* GLSL in which every line remembers the file and line it came from. Drivers report only line numbers of the
   text they were given, and this turns those back. Start one with source_init. */
#pragma once

#include "core/buffer.h"

typedef struct source_origin {
    const char *file; /* borrowed; NULL for a generated line */
    uint32_t line;
} source_origin;

typedef struct source {
    buffer text; /* whole lines; text.failed says that memory ran out */
    ARRAY(source_origin) origins;
} source;

void source_init(source *source, const host *host);
void source_free(source *source);

/* Adds lines, which are all put down to `origin`. The last newline is added. */
void source_add(source *source, source_origin origin, const char *format, ...) PRINTF_LIKE(3, 4);
void source_append(source *source, const struct source *more);

#define GENERATED ((source_origin){0})

/* Lines count from 1. */
source_origin source_origin_of(const source *source, size_t line);

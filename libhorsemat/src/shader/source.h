/* Defines GLSL in which every line remembers the place it came from. Compilers report only line numbers of
   the text they were given, and this turns those back. Start one with source_init. */
#pragma once

#include "core/report.h"

typedef struct source {
    buffer text;          /* whole lines; text.failed says that memory ran out */
    ARRAY(place) origins; /* their strings are borrowed; a column of 0 says that columns are the author's */
} source;

#define GENERATED ((struct place){0})

void source_init(source *source, const host *host);
void source_free(source *source);

/* Adds lines, which are all attributed to `origin`. The last newline is added. */
void source_add(source *source, place origin, const char *format, ...) PRINTF_LIKE(3, 4);
void source_append(source *source, const struct source *more);

/* Returns where a line came from. Lines count from 1. */
place source_origin_of(const source *source, size_t line);

/* Defines GLSL text with a line map, which records the origin of every line. Compilers report line numbers in
   the generated text, and the map converts those to the author's files and lines. Initialise one with
   source_init. */
#pragma once

#include "core/report.h"

typedef struct source {
    buffer text; /* whole lines; text.failed is set if memory ran out */
    /* One for each line, with borrowed strings. A column of 0 means that the line keeps the author's
       columns. */
    ARRAY(place) origins;
} source;

#define GENERATED ((struct place){0})

void source_init(source *source, const host *host);
void source_free(source *source);

/* Adds lines, which are all attributed to `origin`. A final newline is appended. */
void source_add(source *source, place origin, const char *format, ...) PRINTF_LIKE(3, 4);
void source_append(source *source, const struct source *more);

/* Returns where a line came from. Lines count from 1. */
place source_origin_of(const source *source, size_t line);

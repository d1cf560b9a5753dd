#include "shader/source.h"

#include <string.h>

void source_init(source *source, const host *host) {
    *source = (struct source){.text = {.host = host}};
}

void source_free(source *source) {
    host_free(source->text.host, source->origins.items);
    buffer_free(&source->text);
    source_init(source, source->text.host);
}

void source_add(source *source, place origin, const char *format, ...) {
    size_t start = source->text.size;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&source->text, format, arguments);
    va_end(arguments);
    buffer_add(&source->text, "\n");
    for (const char *at = buffer_text(&source->text) + start; (at = strchr(at, '\n')); at++)
        source->text.failed |= !ARRAY_PUSH(source->text.host, source->origins, origin);
}

void source_append(source *source, const struct source *more) {
    buffer_add_bytes(&source->text, more->text.data, more->text.size);
    source->text.failed |= more->text.failed;
    for (size_t i = 0; i < more->origins.count; i++)
        source->text.failed |= !ARRAY_PUSH(source->text.host, source->origins, more->origins.items[i]);
}

place source_origin_of(const source *source, size_t line) {
    return line >= 1 && line <= source->origins.count ? source->origins.items[line - 1] : GENERATED;
}

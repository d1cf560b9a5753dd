#include "shader/compile_log.h"

#include "shader/builtin.h"
#include "shader/compile_hints.h"

#include <stdlib.h>
#include <string.h>

/* Only this many errors get a hint, since each hint takes a pass over the source. */
enum { MAX_HINTS = 8 };

typedef struct log_entry {
    unsigned long line, column;
    const char *text;
    bool is_error;
} log_entry;

static bool skip(const char **at, const char *prefix) {
    bool found = strncmp(*at, prefix, strlen(prefix)) == 0;
    *at += found ? strlen(prefix) : 0;
    return found;
}

static bool read_number(const char **at, unsigned long *number) {
    if (**at < '0' || **at > '9')
        return false;
    char *end;
    *number = strtoul(*at, &end, 10);
    *at = end;
    return true;
}

/* Reads the four forms there are:
       0:12(5): error: text         Mesa
       0(12) : error C1008: text    NVIDIA
       0(12,5-9): error X3504: text FXC, whose columns refer to the HLSL
       ERROR: 0:12: text            glslang, and the rest */
static log_entry parse_log_entry(const char *at) {
    log_entry entry = {.is_error = skip(&at, "ERROR: ")};
    const char *start = at;
    unsigned long string;
    if (read_number(&at, &string) && (skip(&at, ":") || skip(&at, "(")) && read_number(&at, &entry.line)) {
        if (skip(&at, "("))
            read_number(&at, &entry.column);
        else if (skip(&at, ","))
            at += strcspn(at, ")\n");
        at += strspn(at, "): ");
    } else {
        at = start;
    }
    if (skip(&at, "error") || skip(&at, "preprocessor error")) {
        entry.is_error = true;
        at += strcspn(at, ":\n");
        at += strspn(at, ": ");
    }
    skip(&at, "'' : "); /* glslang writes this when an error has no token */
    entry.text = at + strspn(at, " ");
    entry.is_error &= !skip(&at, "compilation terminated");
    return entry;
}

static const char *next_line(const char *line) {
    const char *end = line + strcspn(line, "\n");
    return *end ? end + 1 : end;
}

void compile_log_report(const char *log, const source *source, const char *file, report *report) {
    size_t errors = report->errors;
    unsigned long previous = 0;
    for (const char *line = log; *line; line = next_line(line)) {
        log_entry entry = parse_log_entry(line);
        int length = (int)strcspn(entry.text, "\n");
        bool is_continued = length > 0 && entry.text[length - 1] == ':' && entry.text[length];
        const char *rest = is_continued ? entry.text + length + strspn(entry.text + length, "\n ") : "";
        while (length > 0 && entry.text[length - 1] == ' ')
            length--;
        /* Further errors on a line are usually caused by its first, so they are skipped. */
        if (!entry.is_error || (report->errors > errors && (entry.line == previous || !entry.line)))
            continue;
        previous = entry.line;
        place place = source ? source_origin_of(source, entry.line) : GENERATED;
        place.column = place.column ? place.column : (uint32_t)entry.column;
        if (!place.file)
            place = (struct place){.file = file};
        report_add(report, DIAGNOSTIC_SHADER_COMPILE, place, "%.*s%s%.*s", length, entry.text,
                   is_continued ? " " : "", (int)strcspn(rest, "\n"), rest);
        if (builtin_is_library_file(place.file))
            report_hint(report, "a macro or a name in %s may clash with one on this line", file);
        else if (source && !report->arena.failed && report->errors <= errors + MAX_HINTS)
            compile_hints_add(report, report->list.items[report->list.count - 1].message,
                              buffer_text(&source->text));
    }
    if (report->errors == errors)
        report_add(report, DIAGNOSTIC_SHADER_COMPILE, (place){.file = file}, "%s",
                   *log ? log : "the shader did not compile, and the compiler gave no reason");
}

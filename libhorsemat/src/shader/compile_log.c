#include "shader/compile_log.h"

#include "shader/advice.h"
#include "shader/builtin.h"

#include <stdlib.h>
#include <string.h>

/* Each takes a pass over the source. */
enum { MOST_ADVISED = 8 };

typedef struct remark {
    unsigned long line, column;
    const char *text;
    bool is_error;
} remark;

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

/* Reads the three forms there are:
       0:12(5): error: text         Mesa
       0(12) : error C1008: text    NVIDIA
       ERROR: 0:12: text            glslang, and the rest */
static remark parse_remark(const char *at) {
    remark remark = {.is_error = skip(&at, "ERROR: ")};
    const char *start = at;
    unsigned long string;
    if (read_number(&at, &string) && (skip(&at, ":") || skip(&at, "(")) && read_number(&at, &remark.line)) {
        if (skip(&at, "("))
            read_number(&at, &remark.column);
        at += strspn(at, "): ");
    } else {
        at = start;
    }
    if (skip(&at, "error") || skip(&at, "preprocessor error")) {
        remark.is_error = true;
        at += strcspn(at, ":\n");
        at += strspn(at, ": ");
    }
    skip(&at, "'' : "); /* glslang's way to name no token */
    remark.text = at + strspn(at, " ");
    remark.is_error &= !skip(&at, "compilation terminated");
    return remark;
}

void compile_log_report(const char *log, const source *source, const char *file, report *report) {
    size_t errors = report->errors;
    unsigned long previous = 0;
    for (const char *line = log; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        remark remark = parse_remark(line);
        int length = (int)strcspn(remark.text, "\n");
        bool goes_on = length > 0 && remark.text[length - 1] == ':' && remark.text[length];
        const char *rest = goes_on ? remark.text + length + strspn(remark.text + length, "\n ") : "";
        while (length > 0 && remark.text[length - 1] == ' ')
            length--;
        /* Further errors on a line follow from its first. */
        if (!remark.is_error || (report->errors > errors && (remark.line == previous || !remark.line)))
            continue;
        previous = remark.line;
        place place = source ? source_origin_of(source, remark.line) : GENERATED;
        place.column = place.column ? place.column : (uint32_t)remark.column;
        if (!place.file)
            place = (struct place){.file = file};
        report_add(report, DIAGNOSTIC_SHADER_COMPILE, place, "%.*s%s%.*s", length, remark.text,
                   goes_on ? " " : "", (int)strcspn(rest, "\n"), rest);
        if (strncmp(place.file, BUILTIN_FOLDER "/Library/", strlen(BUILTIN_FOLDER "/Library/")) == 0)
            report_hint(report, "a macro or a name in %s may clash with one on this line", file);
        else if (source && !report->arena.failed && report->errors <= errors + MOST_ADVISED)
            advice_give(report, report->list.items[report->list.count - 1].message,
                        buffer_text(&source->text));
    }
    if (report->errors == errors)
        report_add(report, DIAGNOSTIC_SHADER_COMPILE, (place){.file = file}, "%s",
                   *log ? log : "it does not compile");
}

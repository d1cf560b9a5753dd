/* Defines a list of diagnostics, each with its place. The report copies every string it is given. */
#pragma once

#include "core/arena.h"
#include "core/diagnostics.h"
#include "core/map.h"

enum { PLACE_MAX_LINE_LENGTH = 240, REPORT_MAX_ADDED = 1000 };

typedef struct place {
    const char *file;
    const char *pointer;   /* a JSON Pointer, or NULL */
    uint32_t line, column; /* from 1; 0 if unknown */
    const char *text;      /* the line, up to its newline; may be NULL */
} place;

typedef struct diagnostic {
    diagnostic_code code;
    place place;
    const char *message, *hint;
    const char *replacement; /* the right string for the place, if there is only one */
} diagnostic;

typedef struct report {
    arena arena; /* arena.failed: a diagnostic was lost for lack of memory */
    ARRAY(diagnostic) list;
    map merged; /* what report_merge has added */
    size_t errors;
    bool is_full; /* new diagnostics are only counted, though merged ones are still listed */
} report;

void report_init(report *report, const host *host);
void report_free(report *report);

void report_add(report *report, diagnostic_code code, place place, const char *format, ...) PRINTF_LIKE(4, 5);
void report_vadd(report *report, diagnostic_code code, place place, const char *format, va_list arguments)
    PRINTF_LIKE(4, 0);

/* These give the diagnostic just added its hint. report_suggest asks "did you mean" of the nearest name, or
   else lists them. */
void report_hint(report *report, const char *format, ...) PRINTF_LIKE(2, 3);
void report_suggest(report *report, const char *written, const char *const *names);

/* Gives the diagnostic just added a replacement, and that as its hint. */
void report_correct(report *report, const char *replacement);

/* Reports that os_read_file or os_list_folder has just failed on `path`. */
void report_unreadable(report *report, hm_status status, const char *path);

/* Adds the diagnostics that `into` does not have yet, so an error in a file that many share is reported
   once. */
void report_merge(report *into, const report *from);

/* Returns HM_OK if there is no error. Otherwise it returns the first error's status, and sets the message to
   all the errors. */
hm_status report_status(const report *report);

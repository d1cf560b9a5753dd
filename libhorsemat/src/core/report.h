/* Defines a list of diagnostics, each with its source location. The report copies every string that it is
   given. */
#pragma once

#include "core/arena.h"
#include "core/diagnostics.h"
#include "core/map.h"

enum { PLACE_MAX_LINE_LENGTH = 240, REPORT_MAX_ADDED = 1000 };

/* A location in a source file. */
typedef struct place {
    const char *file;
    const char *pointer;   /* a JSON Pointer, or NULL */
    uint32_t line, column; /* from 1; 0 if unknown */
    const char *text;      /* the start of the source line, which ends at a newline; may be NULL */
} place;

typedef struct diagnostic {
    diagnostic_code code;
    place place;
    const char *message, *hint;
    const char *replacement; /* the corrected string for the value, if there is only one */
} diagnostic;

typedef struct report {
    arena arena; /* its `failed` flag is set if a diagnostic was lost for lack of memory */
    ARRAY(diagnostic) list;
    map merged; /* the hashes of the diagnostics that report_merge has added */
    size_t errors;
    bool is_full; /* report_add now only counts errors; report_merge still adds diagnostics */
} report;

void report_init(report *report, const host *host);
void report_free(report *report);

void report_add(report *report, diagnostic_code code, place place, const char *format, ...) PRINTF_LIKE(4, 5);
void report_vadd(report *report, diagnostic_code code, place place, const char *format, va_list arguments)
    PRINTF_LIKE(4, 0);

/* These set the hint of the last diagnostic. report_suggest offers the name that is closest to `written`, or
   lists all the names if none is close. */
void report_hint(report *report, const char *format, ...) PRINTF_LIKE(2, 3);
void report_suggest(report *report, const char *written, const char *const *names);

/* Sets the replacement of the last diagnostic, and a hint that quotes it. */
void report_correct(report *report, const char *replacement);

/* Reports that os_read_file or os_list_folder has just failed on `path`. */
void report_unreadable(report *report, hm_status status, const char *path);

/* Adds the diagnostics that `into` does not have yet, so that an error in a shared file is reported only
   once. */
void report_merge(report *into, const report *from);

/* Returns HM_OK if the report has no error. Otherwise it returns the first error's status, and sets the
   thread's message to a list of all the errors. */
hm_status report_status(const report *report);

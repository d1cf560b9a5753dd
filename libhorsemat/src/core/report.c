#include "core/report.h"

#include "core/names.h"

/* A hint lists the valid names only if there are at most this many. */
enum { MAX_NAMES_LISTED = 16 };

/* Returns the length of a source line, or 0 if it is too long to show, as in a minified file. */
static size_t shown_length(const char *line) {
    size_t length = 0;
    while (line && length <= PLACE_MAX_LINE_LENGTH && line[length] && line[length] != '\n')
        length++;
    return length <= PLACE_MAX_LINE_LENGTH ? length : 0;
}

void report_init(report *report, const host *host) {
    *report = (struct report){.arena = {.host = host}, .merged = {.host = host}};
}

void report_free(report *report) {
    host_free(report->arena.host, report->list.items);
    map_free(&report->merged);
    arena_free(&report->arena);
}

static bool is_error(const diagnostic *diagnostic) {
    return diagnostic_kind_of(diagnostic->code)->severity == HM_SEVERITY_ERROR;
}

/* Appends a diagnostic and copies its place. Its message must already live in the report's arena. */
static void append(report *report, diagnostic added) {
    arena *arena = &report->arena;
    size_t shown = shown_length(added.place.text);
    added.place.file = arena_string(arena, added.place.file);
    added.place.pointer = arena_string(arena, added.place.pointer);
    added.place.text = shown ? arena_copy(arena, added.place.text, shown) : NULL;
    if (is_error(&added))
        report->errors++;
    arena->failed |= !ARRAY_PUSH(arena->host, report->list, added);
}

void report_vadd(report *report, diagnostic_code code, place place, const char *format, va_list arguments) {
    diagnostic added = {.code = code, .place = place};
    if (report->is_full) {
        if (is_error(&added))
            report->errors++;
        return;
    }
    report->is_full = report->list.count >= REPORT_MAX_ADDED;
    if (report->is_full)
        added =
            (diagnostic){DIAGNOSTIC_LIMIT, place, .message = "there are more problems than can be listed"};
    else
        added.message = arena_vformat(&report->arena, format, arguments);
    append(report, added);
}

void report_add(report *report, diagnostic_code code, place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_vadd(report, code, place, format, arguments);
    va_end(arguments);
}

void report_hint(report *report, const char *format, ...) {
    if (report->arena.failed || report->is_full)
        return;
    va_list arguments;
    va_start(arguments, format);
    report->list.items[report->list.count - 1].hint = arena_vformat(&report->arena, format, arguments);
    va_end(arguments);
}

void report_correct(report *report, const char *replacement) {
    report_hint(report, "write \"%s\"", replacement);
    if (!report->arena.failed && !report->is_full)
        report->list.items[report->list.count - 1].replacement = arena_string(&report->arena, replacement);
}

void report_suggest(report *report, const char *written, const char *const *names) {
    const char *nearest = report->is_full ? NULL : names_nearest(names, written);
    if (nearest) {
        report_hint(report, "did you mean \"%s\"?", nearest);
        return;
    }
    size_t count = 0;
    while (names[count])
        count++;
    if (count == 0 || count > MAX_NAMES_LISTED)
        return;
    buffer list = {.host = report->arena.host};
    names_list(names, &list);
    report_hint(report, "use %s", buffer_text(&list));
    report->arena.failed |= list.failed;
    buffer_free(&list);
}

void report_unreadable(report *report, hm_status status, const char *path) {
    place whole = {.file = path};
    if (status == HM_ERROR_OUT_OF_MEMORY)
        report->arena.failed = true;
    else if (status == HM_ERROR_NOT_FOUND)
        report_add(report, DIAGNOSTIC_MISSING_SOURCE, whole, "no such file or folder");
    else
        report_add(report, status == HM_ERROR_LIMIT ? DIAGNOSTIC_LIMIT : DIAGNOSTIC_UNREADABLE_FILE, whole,
                   "cannot be read: %s", status_message());
}

void report_merge(report *into, const report *from) {
    into->arena.failed |= from->arena.failed;
    for (size_t i = 0; i < from->list.count; i++) {
        const diagnostic *each = &from->list.items[i];
        uint64_t key = hash_string(hash_string(each->code, each->place.file), each->message);
        key = hash_number(key, (uint64_t)each->place.line << 32 | each->place.column);
        if (map_get(&into->merged, key))
            continue;
        into->arena.failed |= !map_put(&into->merged, key, into);
        arena *arena = &into->arena;
        append(into, (diagnostic){each->code, each->place, arena_string(arena, each->message),
                                  arena_string(arena, each->hint), arena_string(arena, each->replacement)});
    }
}

static void write_diagnostic(const diagnostic *diagnostic, buffer *text) {
    const diagnostic_kind *kind = diagnostic_kind_of(diagnostic->code);
    buffer_add(text, diagnostic->place.file);
    if (diagnostic->place.line)
        buffer_format(text, ":%u", diagnostic->place.line);
    if (diagnostic->place.column)
        buffer_format(text, ":%u", diagnostic->place.column);
    buffer_format(text, ": %s %s: %s", diagnostic_severity_name(kind->severity), kind->code,
                  diagnostic->message);
    if (diagnostic->place.text)
        buffer_format(text, "\n%5u | %s", diagnostic->place.line, diagnostic->place.text);
    if (diagnostic->hint)
        buffer_format(text, "\n  hint: %s", diagnostic->hint);
}

hm_status report_status(const report *report) {
    if (report->arena.failed)
        return FAIL_MEMORY();
    hm_status status = HM_OK;
    buffer text = {.host = report->arena.host};
    for (size_t i = 0; i < report->list.count && text.size < STATUS_MESSAGE_SIZE; i++) {
        const diagnostic *each = &report->list.items[i];
        if (!is_error(each))
            continue;
        if (status == HM_OK)
            status = diagnostic_kind_of(each->code)->status;
        else
            buffer_add(&text, "\n");
        write_diagnostic(each, &text);
    }
    if (status != HM_OK)
        status = text.failed ? FAIL_MEMORY() : FAIL(status, "%s", text.data);
    buffer_free(&text);
    return status;
}

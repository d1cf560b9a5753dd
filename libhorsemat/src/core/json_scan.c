/* Checks a text against the grammar of RFC 8259, and has a specific message for each common mistake. */
#include "core/json.h"
#include "core/os.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* cJSON cannot read a longer number whole. */
enum { MAX_NUMBER_LENGTH = 63 };

typedef struct scanner {
    json *json;
    text_cursor cursor;
} scanner;

static place here(const scanner *scanner) {
    return text_cursor_place(scanner->cursor, scanner->json->file);
}

static bool refuse(scanner *scanner, const char *message, const char *hint) {
    report_add(scanner->json->report, DIAGNOSTIC_JSON_SYNTAX, here(scanner), "%s", message);
    if (hint)
        report_hint(scanner->json->report, "%s", hint);
    return false;
}

static bool starts_with(const scanner *scanner, const char *prefix) {
    return strncmp(scanner->cursor.at, prefix, strlen(prefix)) == 0;
}

/* Reports the unexpected text at the cursor, with a specific message if it is a common mistake. */
static bool refuse_unexpected(scanner *scanner, const char *expected) {
    static const struct {
        const char *prefixes[5], *message, *hint;
    } HABITS[] = {
        {{"//", "/*", "#"}, "JSON has no comments", "move the note into \"metadata\""},
        {{"'"}, "JSON has no single quotes", "use double quotes"},
        {{"\xE2\x80\x9C", "\xE2\x80\x9D", "\xE2\x80\x9E"}, "JSON has no curly quotes", "use straight quotes"},
        {{"\xC2\xA0"}, "a no-break space is not JSON white space", "use a plain space"},
        {{"NaN", "nan", "Infinity", "-Infinity"}, "JSON has no NaN or Infinity", "use a finite number"},
        {{"True", "False", "None"}, "JSON spells these true, false and null", NULL},
        {{"<<<<<<<", "=======", ">>>>>>>"}, "this is a merge conflict marker", "finish the merge"},
        {{"version https://git-lfs"}, "this is a Git LFS pointer, not the file", "run `git lfs pull`"},
    };
    for (size_t i = 0; i < COUNT_OF(HABITS); i++)
        for (const char *const *prefix = HABITS[i].prefixes; *prefix; prefix++)
            if (starts_with(scanner, *prefix))
                return refuse(scanner, HABITS[i].message, HABITS[i].hint);
    report_add(scanner->json->report, DIAGNOSTIC_JSON_SYNTAX, here(scanner), "expected %s%s", expected,
               *scanner->cursor.at ? "" : ", but the file ends");
    return false;
}

static void skip_space(scanner *scanner) {
    text_cursor_advance(&scanner->cursor, strspn(scanner->cursor.at, " \t\n"));
}

static bool accept(scanner *scanner, const char *token) {
    if (!starts_with(scanner, token))
        return false;
    text_cursor_advance(&scanner->cursor, strlen(token));
    return true;
}

/* Returns the code unit of a \uXXXX escape, or -1. */
static long escaped_unit(const char *at) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u' || strspn(strncpy(digits, at + 2, 4), DIGITS "abcdefABCDEF") < 4)
        return -1;
    return strtol(digits, NULL, 16);
}

static bool scan_escape(scanner *scanner) {
    const char *at = scanner->cursor.at;
    long unit = escaped_unit(at);
    size_t length = 6;
    if (at[1] && strchr("\"\\/bfnrt", at[1]))
        length = 2;
    else if (unit < 0)
        return refuse(scanner, "a backslash in a string starts an escape",
                      "write paths with forward slashes");
    else if (unit == 0)
        return refuse(scanner, "a string may not hold \\u0000", NULL);
    else if ((unit & 0xFC00) == 0xD800 && (escaped_unit(at + 6) & 0xFC00) == 0xDC00)
        length = 12;
    else if ((unit & 0xF800) == 0xD800)
        return refuse(scanner, "this escape is half of a surrogate pair", NULL);
    text_cursor_advance(&scanner->cursor, length);
    return true;
}

static bool scan_string(scanner *scanner) {
    text_cursor_advance(&scanner->cursor, 1);
    for (;;) {
        unsigned char next = (unsigned char)*scanner->cursor.at;
        if (next == '\0' || next == '\n')
            return refuse(scanner, "the string is not closed", "add the closing quote");
        if (next < ' ')
            return refuse(scanner, "a string may not hold a tab or other control character", NULL);
        if (next != '\\')
            text_cursor_advance(&scanner->cursor, 1);
        else if (!scan_escape(scanner))
            return false;
        if (next == '"')
            return true;
    }
}

static bool scan_number(scanner *scanner, bool is_member) {
    const char *start = scanner->cursor.at, *at = start + (*start == '-');
    size_t digits = strspn(at, DIGITS);
    if (digits == 0 && *at != '.' && *at != '+')
        return refuse_unexpected(scanner, "a value");
    bool is_valid = digits == 1 || (digits > 1 && *at != '0');
    at += digits;
    if (*at == '.') {
        digits = strspn(++at, DIGITS);
        is_valid &= digits > 0;
        at += digits;
    }
    bool has_exponent = *at == 'e' || *at == 'E';
    if (has_exponent) {
        at += 1 + (at[1] == '+' || at[1] == '-');
        digits = strspn(at, DIGITS);
        is_valid &= digits > 0;
        at += digits;
    }
    if (!is_valid || *at == 'f')
        return refuse(scanner, "this is not a JSON number", "write numbers like 0.5, -2 or 1e-3");
    if (is_member && at[0] == ',' && at[1] >= '0' && at[1] <= '9')
        return refuse(scanner, "this number has a decimal comma", "use a decimal point");
    if (at - start > MAX_NUMBER_LENGTH || (has_exponent && fabs(os_parse_number(start, NULL)) > DBL_MAX))
        return refuse(scanner, "this number is too large or too long", NULL);
    text_cursor_advance(&scanner->cursor, (size_t)(at - start));
    return true;
}

static bool scan_value(scanner *scanner, const text_cursor *key, int depth);

static bool scan_member(scanner *scanner, int depth) {
    text_cursor key = scanner->cursor;
    if (*key.at != '"')
        return refuse_unexpected(scanner, "a key in double quotes");
    if (!scan_string(scanner))
        return false;
    skip_space(scanner);
    if (!accept(scanner, ":"))
        return refuse_unexpected(scanner, "\":\" after the key");
    skip_space(scanner);
    return scan_value(scanner, &key, depth);
}

/* Scans an object or an array, from just after its opening bracket. */
static bool scan_container(scanner *scanner, bool is_object, int depth) {
    const char *closer = is_object ? "}" : "]";
    if (depth > JSON_MAX_DEPTH) {
        report_add(scanner->json->report, DIAGNOSTIC_LIMIT, here(scanner), "nested more than %d deep",
                   JSON_MAX_DEPTH);
        return false;
    }
    skip_space(scanner);
    if (accept(scanner, closer))
        return true;
    for (;;) {
        if (!(is_object ? scan_member(scanner, depth) : scan_value(scanner, NULL, depth)))
            return false;
        skip_space(scanner);
        if (accept(scanner, closer))
            return true;
        text_cursor comma = scanner->cursor;
        if (!accept(scanner, ","))
            return refuse_unexpected(scanner, is_object ? "\",\" or \"}\"" : "\",\" or \"]\"");
        skip_space(scanner);
        if (starts_with(scanner, closer)) {
            scanner->cursor = comma;
            return refuse(scanner, "JSON has no trailing commas", "remove this comma");
        }
    }
}

static bool scan_value(scanner *scanner, const text_cursor *key, int depth) {
    json *json = scanner->json;
    json_position position = {.value = scanner->cursor, .key = key ? *key : scanner->cursor};
    if (json->positions.count == JSON_MAX_VALUES) {
        report_add(json->report, DIAGNOSTIC_LIMIT, here(scanner), "a file may hold %d values",
                   JSON_MAX_VALUES);
        return false;
    }
    if (!ARRAY_PUSH(json->report->arena.host, json->positions, position)) {
        json->report->arena.failed = true;
        return false;
    }
    if (*scanner->cursor.at == '"')
        return scan_string(scanner);
    if (accept(scanner, "{"))
        return scan_container(scanner, true, depth + 1);
    if (accept(scanner, "["))
        return scan_container(scanner, false, depth + 1);
    return accept(scanner, "true") || accept(scanner, "false") || accept(scanner, "null") ||
           scan_number(scanner, key != NULL);
}

bool json_scan(json *json, const char *text) {
    scanner scanner = {json, text_cursor_start(text)};
    skip_space(&scanner);
    if (!*scanner.cursor.at)
        return refuse(&scanner, "the file is empty", NULL);
    if (!scan_value(&scanner, NULL, 0))
        return false;
    skip_space(&scanner);
    return !*scanner.cursor.at || refuse_unexpected(&scanner, "the file to end here");
}

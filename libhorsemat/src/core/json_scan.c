/* Checks a text against the grammar of RFC 8259, and builds its tree. Each common mistake has its own
   message. */
#include "core/json.h"
#include "core/json_decode.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_NUMBER_LENGTH = 63 };

typedef struct scanner {
    json *json;
    text_cursor cursor;
    size_t value_count;
} scanner;

static place here(const scanner *scanner) {
    return text_cursor_place(scanner->cursor, scanner->json->file);
}

static bool syntax_error(scanner *scanner, const char *message, const char *hint) {
    report_add(scanner->json->report, DIAGNOSTIC_JSON_SYNTAX, here(scanner), "%s", message);
    if (hint)
        report_hint(scanner->json->report, "%s", hint);
    return false;
}

static bool starts_with(const scanner *scanner, const char *prefix) {
    return strncmp(scanner->cursor.at, prefix, strlen(prefix)) == 0;
}

/* Reports the unexpected text at the cursor, with a specific message if it is a common mistake. */
static bool unexpected_text(scanner *scanner, const char *expected) {
    static const struct {
        const char *prefixes[5], *message, *hint;
    } COMMON_MISTAKES[] = {
        {{"//", "/*", "#"}, "JSON has no comments", "move the note into \"metadata\""},
        {{"'"}, "JSON has no single quotes", "use double quotes"},
        {{"\xE2\x80\x9C", "\xE2\x80\x9D", "\xE2\x80\x9E"}, "JSON has no curly quotes", "use straight quotes"},
        {{"\xC2\xA0"}, "a no-break space is not JSON white space", "use a plain space"},
        {{"NaN", "nan", "Infinity", "-Infinity"}, "JSON has no NaN or Infinity", "use a finite number"},
        {{"True", "False", "None"}, "JSON spells these true, false and null", NULL},
        {{"<<<<<<<", "=======", ">>>>>>>"}, "this is a merge conflict marker", "finish the merge"},
        {{"version https://git-lfs"}, "this is a Git LFS pointer, not the file", "run `git lfs pull`"},
    };
    for (size_t i = 0; i < COUNT_OF(COMMON_MISTAKES); i++)
        for (const char *const *prefix = COMMON_MISTAKES[i].prefixes; *prefix; prefix++)
            if (starts_with(scanner, *prefix))
                return syntax_error(scanner, COMMON_MISTAKES[i].message, COMMON_MISTAKES[i].hint);
    report_add(scanner->json->report, DIAGNOSTIC_JSON_SYNTAX, here(scanner), "expected %s%s", expected,
               *scanner->cursor.at ? "" : ", but the file ends");
    return false;
}

/* Advances over `count` ASCII characters, none of which may be a newline. */
static void skip_ascii(scanner *scanner, size_t count) {
    scanner->cursor.at += count;
    scanner->cursor.column += (uint32_t)count;
}

static void skip_space(scanner *scanner) {
    text_cursor cursor = scanner->cursor;
    while (*cursor.at == ' ' || *cursor.at == '\n' || *cursor.at == '\t')
        text_cursor_advance(&cursor, 1);
    scanner->cursor = cursor;
}

static bool accept(scanner *scanner, char mark) {
    if (*scanner->cursor.at != mark)
        return false;
    skip_ascii(scanner, 1);
    return true;
}

static size_t count_digits(const char *at) {
    size_t count = 0;
    while (at[count] >= '0' && at[count] <= '9')
        count++;
    return count;
}

/* Counts the leading ASCII characters of a string that need no escape. */
static size_t count_plain(const char *at) {
    size_t count = 0;
    while (at[count] >= ' ' && at[count] <= '~' && at[count] != '"' && at[count] != '\\')
        count++;
    return count;
}

static bool scan_escape(scanner *scanner) {
    const char *at = scanner->cursor.at;
    long unit = json_decode_unit(at);
    size_t length = 6;
    if (at[1] && strchr("\"\\/bfnrt", at[1]))
        length = 2;
    else if (unit < 0)
        return syntax_error(scanner, "a backslash in a string starts an escape",
                            "write paths with forward slashes");
    else if (unit == 0)
        return syntax_error(scanner, "a string may not hold \\u0000", NULL);
    else if ((unit & 0xFC00) == 0xD800 && (json_decode_unit(at + 6) & 0xFC00) == 0xDC00)
        length = 12;
    else if ((unit & 0xF800) == 0xD800)
        return syntax_error(scanner, "this escape is half of a surrogate pair", NULL);
    skip_ascii(scanner, length);
    return true;
}

static bool scan_string(scanner *scanner, char **string) {
    skip_ascii(scanner, 1);
    const char *start = scanner->cursor.at;
    for (;;) {
        skip_ascii(scanner, count_plain(scanner->cursor.at));
        if (accept(scanner, '"'))
            break;
        unsigned char next = (unsigned char)*scanner->cursor.at;
        if (next == '\0' || next == '\n')
            return syntax_error(scanner, "the string is not closed", "add the closing quote");
        if (next < ' ')
            return syntax_error(scanner, "a string may not hold a tab or other control character", NULL);
        if (next != '\\')
            text_cursor_advance(&scanner->cursor, 1);
        else if (!scan_escape(scanner))
            return false;
    }
    *string = json_decode_string(&scanner->json->arena, start, scanner->cursor.at - 1);
    return *string != NULL;
}

static bool scan_number(scanner *scanner, cJSON *node) {
    const char *start = scanner->cursor.at, *at = start + (*start == '-');
    size_t digits = count_digits(at);
    if (digits == 0 && *at != '.' && *at != '+')
        return unexpected_text(scanner, "a value");
    bool is_valid = digits == 1 || (digits > 1 && *at != '0');
    at += digits;
    if (*at == '.') {
        digits = count_digits(++at);
        is_valid &= digits > 0;
        at += digits;
    }
    if (*at == 'e' || *at == 'E') {
        at += 1 + (at[1] == '+' || at[1] == '-');
        digits = count_digits(at);
        is_valid &= digits > 0;
        at += digits;
    }
    if (!is_valid || *at == 'f')
        return syntax_error(scanner, "this is not a JSON number", "write numbers like 0.5, -2 or 1e-3");
    if (node->string && at[0] == ',' && at[1] >= '0' && at[1] <= '9')
        return syntax_error(scanner, "this number has a decimal comma", "use a decimal point");
    node->type = cJSON_Number;
    node->valuedouble = at - start > MAX_NUMBER_LENGTH ? HUGE_VAL : json_decode_number(start, at);
    if (fabs(node->valuedouble) > DBL_MAX)
        return syntax_error(scanner, "this number is too large or too long", NULL);
    skip_ascii(scanner, (size_t)(at - start));
    return true;
}

static bool accept_literal(scanner *scanner, cJSON *node) {
    static const struct {
        const char *text;
        int type;
    } LITERALS[] = {{"true", cJSON_True}, {"false", cJSON_False}, {"null", cJSON_NULL}};
    for (size_t i = 0; i < COUNT_OF(LITERALS); i++) {
        if (*scanner->cursor.at == *LITERALS[i].text && starts_with(scanner, LITERALS[i].text)) {
            node->type = LITERALS[i].type;
            skip_ascii(scanner, strlen(LITERALS[i].text));
            return true;
        }
    }
    return false;
}

/* Allocates the node for the member or value at the cursor. Returns NULL when memory runs out. */
static json_node *start_node(scanner *scanner) {
    json_node *node = arena_alloc(&scanner->json->arena, sizeof *node);
    if (node)
        node->key = scanner->cursor;
    return node;
}

static bool scan_key(scanner *scanner, cJSON *node) {
    if (*scanner->cursor.at != '"')
        return unexpected_text(scanner, "a key in double quotes");
    if (!scan_string(scanner, &node->string))
        return false;
    skip_space(scanner);
    if (!accept(scanner, ':'))
        return unexpected_text(scanner, "\":\" after the key");
    skip_space(scanner);
    return true;
}

static bool scan_value(scanner *scanner, json_node *node, int depth);

/* Scans an object or an array, from just after its opening bracket. */
static bool scan_container(scanner *scanner, cJSON *container, int depth) {
    bool is_object = container->type == cJSON_Object;
    char closer = is_object ? '}' : ']';
    if (depth > JSON_MAX_DEPTH) {
        report_add(scanner->json->report, DIAGNOSTIC_LIMIT, here(scanner), "nested more than %d deep",
                   JSON_MAX_DEPTH);
        return false;
    }
    skip_space(scanner);
    if (accept(scanner, closer))
        return true;
    cJSON **link = &container->child;
    for (uint32_t index = 0;; index++) {
        json_node *child = start_node(scanner);
        if (!child || (is_object && !scan_key(scanner, &child->base)) || !scan_value(scanner, child, depth))
            return false;
        child->parent = container;
        child->index = index;
        *link = &child->base;
        link = &child->base.next;
        skip_space(scanner);
        if (accept(scanner, closer))
            return true;
        text_cursor comma = scanner->cursor;
        if (!accept(scanner, ','))
            return unexpected_text(scanner, is_object ? "\",\" or \"}\"" : "\",\" or \"]\"");
        skip_space(scanner);
        if (*scanner->cursor.at == closer) {
            scanner->cursor = comma;
            return syntax_error(scanner, "JSON has no trailing commas", "remove this comma");
        }
    }
}

static bool scan_value(scanner *scanner, json_node *node, int depth) {
    if (++scanner->value_count > JSON_MAX_VALUES) {
        report_add(scanner->json->report, DIAGNOSTIC_LIMIT, here(scanner),
                   "a file may hold at most %d values", JSON_MAX_VALUES);
        return false;
    }
    node->value = scanner->cursor;
    char first = *scanner->cursor.at;
    if (first == '"') {
        node->base.type = cJSON_String;
        return scan_string(scanner, &node->base.valuestring);
    }
    if (first == '{' || first == '[') {
        node->base.type = first == '{' ? cJSON_Object : cJSON_Array;
        skip_ascii(scanner, 1);
        return scan_container(scanner, &node->base, depth + 1);
    }
    return accept_literal(scanner, &node->base) || scan_number(scanner, &node->base);
}

static bool scan_document(scanner *scanner, json_node *root) {
    if (!*scanner->cursor.at)
        return syntax_error(scanner, "the file is empty", NULL);
    if (!scan_value(scanner, root, 0))
        return false;
    skip_space(scanner);
    return !*scanner->cursor.at || unexpected_text(scanner, "the file to end here");
}

cJSON *json_scan(json *json) {
    scanner scanner = {.json = json, .cursor = text_cursor_start(json->text.data)};
    skip_space(&scanner);
    json_node *root = start_node(&scanner);
    return root && scan_document(&scanner, root) ? &root->base : NULL;
}

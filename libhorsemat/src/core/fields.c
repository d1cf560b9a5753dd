#include "core/fields.h"

#include "core/names.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char *const EXPECTED[] = {
    [FIELD_BOOL] = "true or false", [FIELD_INTEGER] = "a whole number",
    [FIELD_NUMBER] = "a number",    [FIELD_PAIR] = "a list of 2 numbers",
    [FIELD_CHOICE] = "a name",      [FIELD_CHOICES] = "a name, or a list of 2 names",
    [FIELD_STRUCT] = "an object",   [FIELD_STRING] = "a string",
    [FIELD_LIST] = "a list",        [FIELD_OBJECT] = "an object",
};

bool fields_is_float(const cJSON *node) {
    return cJSON_IsNumber(node) && fabs(node->valuedouble) <= FLT_MAX;
}

bool fields_is_integer(const cJSON *node) {
    return cJSON_IsNumber(node) && node->valuedouble >= INT32_MIN && node->valuedouble <= INT32_MAX &&
           node->valuedouble == floor(node->valuedouble);
}

static bool is_pair(const cJSON *node) {
    return cJSON_IsArray(node) && node->child && node->child->next && !node->child->next->next;
}

static bool parse_choice(const field *row, const cJSON *node, int32_t *choice) {
    int index = cJSON_IsString(node) && row->choices ? names_find(row->choices, node->valuestring) : -1;
    if (index >= 0)
        *choice = row->choice_values ? row->choice_values[index] : index;
    return index >= 0;
}

typedef union parsed {
    bool flag;
    int32_t integers[2];
    float numbers[2];
    const cJSON *node;
} parsed;

static bool parse(const field *row, const cJSON *node, parsed *value) {
    switch (row->kind) {
    case FIELD_BOOL:
        value->flag = cJSON_IsTrue(node);
        return cJSON_IsBool(node);
    case FIELD_INTEGER:
        if (!fields_is_integer(node))
            return parse_choice(row, node, value->integers);
        value->integers[0] = (int32_t)node->valuedouble;
        return value->integers[0] >= row->minimum && value->integers[0] <= row->maximum;
    case FIELD_NUMBER:
        value->numbers[0] = fields_is_float(node) ? (float)node->valuedouble : 0;
        return fields_is_float(node);
    case FIELD_PAIR:
        if (!is_pair(node) || !fields_is_float(node->child) || !fields_is_float(node->child->next))
            return false;
        value->numbers[0] = (float)node->child->valuedouble;
        value->numbers[1] = (float)node->child->next->valuedouble;
        return true;
    case FIELD_CHOICE:
        return parse_choice(row, node, value->integers);
    case FIELD_CHOICES:
        return parse_choice(row, is_pair(node) ? node->child : node, &value->integers[0]) &&
               parse_choice(row, is_pair(node) ? node->child->next : node, &value->integers[1]);
    default:
        value->node = node;
        return row->kind == FIELD_ANY || (row->kind == FIELD_STRING && cJSON_IsString(node)) ||
               (row->kind == FIELD_LIST && cJSON_IsArray(node)) ||
               (row->kind == FIELD_OBJECT && cJSON_IsObject(node));
    }
}

/* Reports why `parse` rejected a value. */
static void report_invalid_value(const field *row, const cJSON *node, report *report, place place) {
    int32_t unused;
    if (row->kind == FIELD_CHOICES && is_pair(node))
        node = parse_choice(row, node->child, &unused) ? node->child->next : node->child;
    if (row->choices && cJSON_IsString(node)) {
        report_add(report, DIAGNOSTIC_UNKNOWN_VALUE, place, "\"%s\" cannot be \"%s\"", row->key,
                   node->valuestring);
        report_suggest(report, node->valuestring, row->choices);
    } else if (row->kind == FIELD_INTEGER && cJSON_IsNumber(node)) {
        report_add(report, DIAGNOSTIC_OUT_OF_RANGE, place,
                   "\"%s\" is %g, but takes a whole number from %d to %d", row->key, node->valuedouble,
                   row->minimum, row->maximum);
    } else if (row->kind == FIELD_NUMBER && cJSON_IsNumber(node)) {
        report_add(report, DIAGNOSTIC_OUT_OF_RANGE, place, "\"%s\" is %g, which is too large for a float",
                   row->key, node->valuedouble);
    } else if (row->kind == FIELD_PAIR && cJSON_IsArray(node)) {
        report_add(report, DIAGNOSTIC_WRONG_TYPE, place,
                   "\"%s\" takes exactly 2 numbers, each of which must fit in a float", row->key);
    } else {
        report_add(report, DIAGNOSTIC_WRONG_TYPE, place, "\"%s\" takes %s, but this is %s", row->key,
                   EXPECTED[row->kind], json_describe(node));
        if (row->choices)
            report_suggest(report, "", row->choices);
    }
}

static int row_of(const field *fields, const char *key) {
    for (int row = 0; fields[row].key; row++)
        if (*fields[row].key == *key && strcmp(fields[row].key, key) == 0)
            return row;
    return -1;
}

int fields_find(const field *fields, const char *key, report *report, place place) {
    int row = row_of(fields, key);
    if (row < 0) {
        const char *keys[FIELDS_MAX + 1] = {0};
        for (size_t i = 0; fields[i].key; i++)
            keys[i] = fields[i].key;
        report_add(report, DIAGNOSTIC_UNKNOWN_KEY, place, "unknown key \"%s\"", key);
        report_suggest(report, key, keys);
    }
    return row;
}

static bool store(const field *fields, int row, const cJSON *node, void *target) {
    parsed value;
    if (!parse(&fields[row], node, &value))
        return false;
    memcpy((char *)target + fields[row].offset, &value, fields[row].size);
    *(field_set *)target |= 1U << row;
    return true;
}

bool fields_read_value(const field *fields, int row, const cJSON *node, void *target, report *report,
                       place place) {
    if (store(fields, row, node, target))
        return true;
    report_invalid_value(&fields[row], node, report, place);
    return false;
}

void fields_read(const field *fields, const json *json, const cJSON *object, void *target) {
    for (const cJSON *member = object->child; member; member = member->next) {
        int row = row_of(fields, member->string);
        if (row < 0) {
            fields_find(fields, member->string, json->report, json_key_place(json, member));
        } else if (fields[row].kind == FIELD_STRUCT && cJSON_IsObject(member)) {
            fields_read(fields[row].fields, json, member, (char *)target + fields[row].offset);
            *(field_set *)target |= 1U << row;
        } else if (!store(fields, row, member, target)) {
            report_invalid_value(&fields[row], member, json->report, json_place(json, member));
        }
    }
}

bool fields_attempted(const field *fields, const cJSON *object, const char *key) {
    for (const cJSON *member = object->child; member; member = member->next) {
        names_guess guess = {.written = member->string};
        if (strcmp(member->string, key) == 0 ||
            (row_of(fields, member->string) < 0 && names_guess_offer(&guess, key)))
            return true;
    }
    return false;
}

void fields_merge(const field *fields, const void *source, void *target) {
    field_set given = *(const field_set *)source;
    for (int row = 0; fields[row].key; row++)
        if (fields_has(given, row))
            memcpy((char *)target + fields[row].offset, (const char *)source + fields[row].offset,
                   fields[row].size);
    *(field_set *)target |= given;
}

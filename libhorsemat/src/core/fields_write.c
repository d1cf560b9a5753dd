/* Writes a table of fields as JSON: its values, or its schema. */
#include "core/fields.h"
#include "core/json_write.h"

static void write_integer(const field *row, int32_t value, buffer *json) {
    for (size_t i = 0; row->choices && row->choices[i]; i++) {
        if (row->choice_values[i] == value) {
            json_put_string(json, row->key, row->choices[i]);
            return;
        }
    }
    json_put_integer(json, row->key, value);
}

static void write_row(const field *row, const void *member, buffer *json) {
    const int32_t *integers = member;
    switch (row->kind) {
    case FIELD_BOOL:
        json_put_bool(json, row->key, *(const bool *)member);
        break;
    case FIELD_INTEGER:
        write_integer(row, integers[0], json);
        break;
    case FIELD_NUMBER:
        json_put_float(json, row->key, *(const float *)member);
        break;
    case FIELD_PAIR:
        json_put_floats(json, row->key, member, 2);
        break;
    case FIELD_CHOICE:
    case FIELD_CHOICES:
        if (row->kind == FIELD_CHOICE || integers[0] == integers[1])
            json_put_string(json, row->key, row->choices[integers[0]]);
        else
            json_put_strings(json, row->key,
                             (const char *[]){row->choices[integers[0]], row->choices[integers[1]], NULL});
        break;
    case FIELD_STRUCT:
        json_open(json, row->key, '{');
        fields_write(row->fields, member, json);
        json_close(json, '}');
        break;
    default:
        break;
    }
}

void fields_write(const field *fields, const void *source, buffer *json) {
    for (int row = 0; fields[row].key; row++)
        if (fields_has(*(const field_set *)source, row))
            write_row(&fields[row], (const char *)source + fields[row].offset, json);
}

static void write_choice_schema(const field *row, const char *key, buffer *json) {
    json_open(json, key, '{');
    json_put_strings(json, "enum", row->choices);
    json_close(json, '}');
}

/* Writes the schema of the number or the list that a row accepts besides a name. */
static void write_alternative_schema(const field *row, buffer *json) {
    if (row->kind == FIELD_INTEGER) {
        json_put_string(json, "type", "integer");
        json_put_integer(json, "minimum", row->minimum);
        json_put_integer(json, "maximum", row->maximum);
    } else {
        json_put_raw(json, NULL, "\"type\":\"array\",\"minItems\":2,\"maxItems\":2");
        write_choice_schema(row, "items", json);
    }
}

void fields_write_row_schema(const field *row, buffer *json) {
    static const char *const PLAIN[FIELD_ANY + 1] = {
        [FIELD_BOOL] = "\"type\":\"boolean\"",
        [FIELD_NUMBER] = "\"type\":\"number\"",
        [FIELD_PAIR] = "\"type\":\"array\",\"minItems\":2,\"maxItems\":2,\"items\":{\"type\":\"number\"}",
        [FIELD_STRING] = "\"type\":\"string\"",
        [FIELD_LIST] = "\"type\":\"array\"",
        [FIELD_OBJECT] = "\"type\":\"object\"",
    };
    json_put_string(json, "description", row->help);
    if (PLAIN[row->kind]) {
        json_put_raw(json, NULL, PLAIN[row->kind]);
    } else if (row->kind == FIELD_STRUCT) {
        fields_write_schema(row->fields, json);
    } else if (row->kind == FIELD_CHOICE) {
        json_put_strings(json, "enum", row->choices);
    } else if (row->choices) {
        json_open(json, "anyOf", '[');
        write_choice_schema(row, NULL, json);
        json_open(json, NULL, '{');
        write_alternative_schema(row, json);
        json_close(json, '}');
        json_close(json, ']');
    } else if (row->kind == FIELD_INTEGER) {
        write_alternative_schema(row, json);
    }
}

void fields_write_schema(const field *fields, buffer *json) {
    json_put_raw(json, NULL, "\"type\":\"object\",\"additionalProperties\":false");
    json_open(json, "properties", '{');
    for (const field *row = fields; row->key; row++) {
        json_open(json, row->key, '{');
        fields_write_row_schema(row, json);
        json_close(json, '}');
    }
    json_close(json, '}');
}

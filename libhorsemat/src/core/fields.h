/* Defines tables that map the keys of a JSON object to the members of a struct. One table drives reading,
   merging, writing and the JSON Schema, so they cannot disagree.

   A table ends with a zeroed row. Its struct starts with a `field_set`, in which bit i is set if row i was
   given. */
#pragma once

#include "core/json.h"

typedef uint32_t field_set;

enum { FIELDS_MAX = 32 };

typedef enum field_kind {
    FIELD_BOOL,    /* bool */
    FIELD_INTEGER, /* int32_t from `minimum` to `maximum`, or a name in `choices` for its `choice_values` */
    FIELD_NUMBER,  /* float */
    FIELD_PAIR,    /* float[2] */
    FIELD_CHOICE,  /* int32_t: an index into `choices` */
    FIELD_CHOICES, /* int32_t[2]: one choice for both, or a list of two */
    FIELD_STRUCT,  /* a nested struct with the table `fields`; merging replaces it whole */
    /* These store the node itself, as a `const cJSON *`. The table's owner reads and writes them. */
    FIELD_STRING,
    FIELD_LIST,
    FIELD_OBJECT,
    FIELD_ANY,
} field_kind;

typedef struct field {
    const char *key;
    field_kind kind;
    size_t offset, size;
    const char *help;
    const char *const *choices;
    const int32_t *choice_values;
    int32_t minimum, maximum;
    const struct field *fields;
} field;

/* Fills in the first members of a table's row. */
#define FIELD(type, member, key_name, field_kind)                              \
    .key = (key_name), .kind = (field_kind), .offset = offsetof(type, member), \
    .size = sizeof((type *)0)->member

static inline bool fields_has(field_set given, int row) {
    return given >> row & 1;
}

/* Returns the row of `key`. If there is none, it reports that at `place`, and returns -1. */
int fields_find(const field *fields, const char *key, report *report, place place);

/* Reads the value of one row, which must not be a FIELD_STRUCT. If the value is invalid, it reports that at
   `place`, and returns false. */
bool fields_read_value(const field *fields, int row, const cJSON *node, void *target, report *report,
                       place place);

/* Reads an object into `target`, and reports each unknown key and invalid value. A member whose value is
   invalid is left unchanged. */
void fields_read(const field *fields, const json *json, const cJSON *object, void *target);

/* Returns whether `object` has the key, or an unknown key that looks like a misspelling of it. Use it to
   avoid reporting a required key as missing when it has already been reported as misspelt or invalid. */
bool fields_attempted(const field *fields, const cJSON *object, const char *key);

/* Copies the rows that are given in `source` to `target`. */
void fields_merge(const field *fields, const void *source, void *target);

/* Writes the rows that are given in `source` as members of an open object. Rows that store a node are
   skipped. */
void fields_write(const field *fields, const void *source, buffer *json);

/* Writes the members of one row's schema, or of a whole table's, into an open object. */
void fields_write_row_schema(const field *row, buffer *json);
void fields_write_schema(const field *fields, buffer *json);

/* These return whether `node` is a number that fits a float, or a whole number that fits an int32_t. */
bool fields_is_float(const cJSON *node);
bool fields_is_integer(const cJSON *node);

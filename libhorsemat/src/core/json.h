/* Defines a strict JSON document whose values know their line and column.

   cJSON builds the tree, but it is lenient and keeps no positions. So json_scan first checks the text against
   RFC 8259 and notes where each value starts, and the tree's nodes are then paired with those notes. */
#pragma once

#include "core/text_file.h"

#include <cJSON.h>

enum { JSON_MAX_DEPTH = 64, JSON_MAX_VALUES = 250000 };

typedef struct json_position {
    const cJSON *parent;
    uint32_t index; /* among the parent's children */
    text_cursor value, key;
} json_position;

typedef struct json {
    const char *file; /* borrowed, like the report */
    report *report;
    buffer text;
    cJSON *root;
    ARRAY(json_position) positions; /* in the order of the text */
} json;

/* Parses `text`, or the file if that is NULL. Returns false if there is no tree; the report says why. A
   repeated key is reported, and left out of the tree. Call json_free either way. */
bool json_read(json *json, const char *file, const char *text, report *report);
void json_free(json *json);

/* These return the place of a node's value or key. The JSON Pointer lives in the report's arena. */
place json_place(const json *json, const cJSON *node);
place json_key_place(const json *json, const cJSON *node);

/* Returns a node's type for use in a message, such as "a string", "null". */
const char *json_describe(const cJSON *node);

/* Checks text from text_file_read, and records the position of each value. This is the first pass of
   json_read. */
bool json_scan(json *json, const char *text);

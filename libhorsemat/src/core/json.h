/* A strict JSON document whose values know where they stand.

   cJSON builds the tree, but it is lenient and keeps no positions. So json_scan first holds the text to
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

/* Parses `text`, or the file if that is NULL. False if there is no tree; the report says why. A repeated key
   is reported, and left out of the tree. Call json_free either way. */
bool json_read(json *json, const char *file, const char *text, report *report);
void json_free(json *json);

/* Where a node's value, or its key, stands. The pointer lives in the report's arena. */
place json_place(const json *json, const cJSON *node);
place json_key_place(const json *json, const cJSON *node);

/* What a node is, for messages: "a string", "null". */
const char *json_describe(const cJSON *node);

/* The first pass of json_read, on text from text_file_read. */
bool json_scan(json *json, const char *text);

/* Defines a strict JSON document whose values know their line and column.

   cJSON's parser is lenient, keeps no positions and ignores the host's allocator. So json_scan checks the
   text against RFC 8259 and builds the tree itself, in an arena. cJSON's functions may read that tree, but
   must not change or free it. */
#pragma once

#include "core/text_file.h"

#include <cJSON.h>

enum { JSON_MAX_DEPTH = 64, JSON_MAX_VALUES = 250000 };

/* Every cJSON in a document is the first member of one of these. */
typedef struct json_node {
    cJSON base;
    const cJSON *parent;
    uint32_t index; /* among the parent's children */
    text_cursor value, key;
} json_node;

typedef struct json {
    const char *file; /* borrowed, like the report */
    report *report;
    os_file_info info; /* the file's state just before it was read; zero if the text was given */
    buffer text;
    arena arena; /* the nodes and their strings */
    cJSON *root;
} json;

/* Parses `text`, or the file if that is NULL. Returns false if there is no tree; the report says why. A
   repeated key is reported, and left out of the tree. Call json_free either way. */
bool json_read(json *json, const char *file, const char *text, report *report);
void json_free(json *json);

/* These return the place of a node's value or key. The JSON Pointer lives in the report's arena. */
place json_place(const json *json, const cJSON *node);
place json_key_place(const json *json, const cJSON *node);

/* Returns a node's type for use in a message, such as "a string" or "null". */
const char *json_describe(const cJSON *node);

/* Checks `json->text`, and returns its tree, or NULL. This is the first pass of json_read. */
cJSON *json_scan(json *json);

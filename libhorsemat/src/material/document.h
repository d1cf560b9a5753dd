/* Reads a material file by itself, and checks all that can be checked without its shader, its parent or any
   other file. */
#pragma once

#include "shader/states.h"

#define MATERIAL_SUFFIX ".material.json"

enum { DOCUMENT_VERSION = 1 };

/* Holds a parsed material file. A node is NULL where its key is absent or of the wrong type. */
typedef struct document {
    field_set given;
    const cJSON *schema, *version, *name, *shader, *parent, *parameters, *keywords, *metadata;
    states states;
    json json;
} document;

extern const field DOCUMENT_FIELDS[];

/* Reads `text`, or the file if that is NULL. Returns whether there is anything more to check, even though the
   report may have gained errors. Call document_free either way. */
bool document_read(document *document, const char *file, const char *text, report *report);
void document_free(document *document);

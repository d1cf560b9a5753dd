/* Reads one material file, and checks everything that can be checked without its shader, its parent or any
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

/* Reads `text`, or the file if that is NULL. Returns true if the document can be checked further, even if
   errors were reported. Call document_free in either case. */
bool document_read(document *document, const char *file, const char *text, report *report);
void document_free(document *document);

#include "material/document.h"

#define KEY(member, kind) FIELD(document, member, #member, kind)

const field DOCUMENT_FIELDS[] = {
    {FIELD(document, schema, "$schema", FIELD_STRING),
     .help = "A JSON Schema, for editors. It is never fetched."},
    {KEY(version, FIELD_ANY), .help = "The version of the format."},
    {KEY(name, FIELD_STRING), .help = "Default: the file's name, without .material.json."},
    {KEY(shader, FIELD_STRING), .help = "A built-in shader, or the path of a .matershader file."},
    {KEY(parent, FIELD_STRING), .help = "The path of a material file that this one changes."},
    {KEY(parameters, FIELD_OBJECT),
     .help = "What is left out has the parent's value, or the shader's default."},
    {KEY(keywords, FIELD_LIST), .help = "The shader's switches that are on. Replaces the parent's list."},
    {KEY(states, FIELD_STRUCT), .fields = STATE_FIELDS, .help = "Merged with the parent's and the shader's."},
    {KEY(metadata, FIELD_ANY), .help = "Free-form data of your own, which survives every save."},
    {0},
};

/* Checks the document's version. Returns false for a later version, whose other keys cannot be checked. */
static bool check_version(const json *json) {
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(json->root, "version");
    if (!version || (cJSON_IsNumber(version) && version->valuedouble == DOCUMENT_VERSION))
        return true;
    if (fields_is_integer(version) && version->valuedouble > DOCUMENT_VERSION) {
        report_add(json->report, DIAGNOSTIC_UNSUPPORTED_VERSION, json_place(json, version),
                   "this is a version %g material, and this horsemat reads version %d", version->valuedouble,
                   DOCUMENT_VERSION);
        report_hint(json->report, "upgrade horsemat");
        return false;
    }
    report_add(json->report, DIAGNOSTIC_WRONG_TYPE, json_place(json, version),
               "\"version\" must be the number %d", DOCUMENT_VERSION);
    return true;
}

bool document_read(document *document, const char *file, const char *text, report *report) {
    *document = (struct document){0};
    json *json = &document->json;
    if (!json_read(json, file, text, report))
        return false;
    if (!cJSON_IsObject(json->root)) {
        report_add(report, DIAGNOSTIC_WRONG_TYPE, json_place(json, json->root),
                   "a material is an object, but this is %s", json_describe(json->root));
        return false;
    }
    if (!check_version(json))
        return false;
    fields_read(DOCUMENT_FIELDS, json, json->root, document);
    for (const cJSON *keyword = document->keywords ? document->keywords->child : NULL; keyword;
         keyword = keyword->next)
        if (!cJSON_IsString(keyword))
            report_add(report, DIAGNOSTIC_WRONG_TYPE, json_place(json, keyword),
                       "a keyword is a string, but this is %s", json_describe(keyword));
    return true;
}

void document_free(document *document) {
    json_free(&document->json);
}

#include "core/json.h"

#include "core/os.h"

#include <string.h>

/* Longer pointers are left out, or every diagnostic under a huge key would carry a copy of it. */
enum { MAX_POINTER_LENGTH = 512 };

/* Returns a node's position. Its index is kept in `valueint`, which cJSON uses only as a deprecated copy of
   `valuedouble`. */
static json_position *position_of(const json *json, const cJSON *node) {
    return &json->positions.items[node->valueint];
}

static void pair_with_positions(json *json, cJSON *node, int *next) {
    node->valueint = (*next)++;
    uint32_t index = 0;
    for (cJSON *child = node->child; child; child = child->next) {
        pair_with_positions(json, child, next);
        position_of(json, child)->parent = node;
        position_of(json, child)->index = index++;
    }
}

static void drop_repeated_keys(json *json, cJSON *node, map *seen) {
    for (cJSON *child = node->child, *next; child; child = next) {
        next = child->next;
        if (child->string) {
            uint64_t key = hash_number(hash_string(0, child->string), (uint64_t)node->valueint);
            const cJSON *first = map_get(seen, key);
            if (first) {
                report_add(json->report, DIAGNOSTIC_DUPLICATE_KEY, json_key_place(json, child),
                           "\"%s\" is given twice", child->string);
                report_hint(json->report, "the first is on line %u", position_of(json, first)->key.line);
                cJSON_Delete(cJSON_DetachItemViaPointer(node, child));
                continue;
            }
            json->report->arena.failed |= !map_put(seen, key, child);
        }
        drop_repeated_keys(json, child, seen);
    }
}

static bool build_tree(json *json, const buffer *text) {
    void *locale = os_locale_enter();
    json->root = cJSON_ParseWithLength(text->data, text->size);
    os_locale_leave(locale);
    if (!json->root) { /* the text is valid, so memory ran out */
        json->report->arena.failed = true;
        return false;
    }
    int next = 0;
    pair_with_positions(json, json->root, &next);
    map seen = {.host = text->host};
    drop_repeated_keys(json, json->root, &seen);
    map_free(&seen);
    return true;
}

bool json_read(json *json, const char *file, const char *text, report *report) {
    *json = (struct json){.file = file, .report = report, .text = {.host = report->arena.host}};
    return text_file_read(file, text, report, &json->text) && json_scan(json, json->text.data) &&
           build_tree(json, &json->text);
}

void json_free(json *json) {
    cJSON_Delete(json->root);
    buffer_free(&json->text);
    host_free(json->report->arena.host, json->positions.items);
}

/* Writes a node's JSON Pointer, as in RFC 6901. */
static void write_pointer(const json *json, const cJSON *node, buffer *pointer) {
    const json_position *position = position_of(json, node);
    if (!position->parent)
        return;
    write_pointer(json, position->parent, pointer);
    buffer_add(pointer, "/");
    if (!node->string)
        buffer_format(pointer, "%u", position->index);
    for (const char *at = node->string; at && *at && pointer->size <= MAX_POINTER_LENGTH; at++) {
        if (*at == '~' || *at == '/')
            buffer_add(pointer, *at == '~' ? "~0" : "~1");
        else
            buffer_add_bytes(pointer, at, 1);
    }
}

static place place_at(const json *json, const cJSON *node, text_cursor cursor) {
    arena *arena = &json->report->arena;
    buffer pointer = {.host = arena->host};
    write_pointer(json, node, &pointer);
    place place = text_cursor_place(cursor, json->file);
    place.pointer = pointer.size <= MAX_POINTER_LENGTH ? arena_string(arena, buffer_text(&pointer)) : NULL;
    arena->failed |= pointer.failed;
    buffer_free(&pointer);
    return place;
}

place json_place(const json *json, const cJSON *node) {
    return place_at(json, node, position_of(json, node)->value);
}

place json_key_place(const json *json, const cJSON *node) {
    return place_at(json, node, position_of(json, node)->key);
}

const char *json_describe(const cJSON *node) {
    switch (node->type & 0xFF) {
    case cJSON_False:
        return "false";
    case cJSON_True:
        return "true";
    case cJSON_Number:
        return "a number";
    case cJSON_String:
        return "a string";
    case cJSON_Array:
        return "a list";
    case cJSON_Object:
        return "an object";
    default:
        return "null";
    }
}

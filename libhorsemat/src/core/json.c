#include "core/json.h"

#include <string.h>

/* A longer JSON Pointer is left out, since every diagnostic under a huge key would hold a copy of it. */
enum { MAX_POINTER_LENGTH = 512 };

/* A typical material has no object with more members than this, and its tree fits in one arena block of this
   size. */
enum { FEW_MEMBERS = 16, USUAL_TREE_SIZE = 8192 };

static const json_node *position_of(const cJSON *node) {
    return (const json_node *)node;
}

/* Returns the earlier member that has the same key, or NULL. The first few members of an object are compared
   directly, and the rest are looked up in `seen`. */
static const cJSON *find_same_key(const json *json, const cJSON *object, cJSON *member, map *seen) {
    const cJSON *earlier = object->child;
    for (int i = 0; i < FEW_MEMBERS; i++, earlier = earlier->next) {
        if (earlier == member)
            return NULL;
        if (*earlier->string == *member->string && strcmp(earlier->string, member->string) == 0)
            return earlier;
    }
    uint64_t key = hash_number(hash_string(0, member->string), (uintptr_t)object);
    earlier = map_get(seen, key);
    if (!earlier)
        json->report->arena.failed |= !map_put(seen, key, member);
    return earlier;
}

static void drop_repeated_keys(json *json, cJSON *node, map *seen) {
    for (cJSON **link = &node->child, *child; (child = *link);) {
        const cJSON *first = node->type == cJSON_Object ? find_same_key(json, node, child, seen) : NULL;
        if (first) {
            report_add(json->report, DIAGNOSTIC_DUPLICATE_KEY, json_key_place(json, child),
                       "\"%s\" is given twice", child->string);
            report_hint(json->report, "the first is on line %u", position_of(first)->key.line);
            *link = child->next;
        } else {
            drop_repeated_keys(json, child, seen);
            link = &child->next;
        }
    }
}

bool json_read(json *json, const char *file, const char *text, report *report) {
    const host *host = report->arena.host;
    *json = (struct json){.file = file, .report = report, .text = {.host = host}};
    json->arena = (arena){.host = host, .first_size = USUAL_TREE_SIZE};
    if (!text_file_read(file, text, report, &json->text, &json->info))
        return false;
    json->root = json_scan(json);
    report->arena.failed |= json->arena.failed;
    if (!json->root)
        return false;
    map seen = {.host = host};
    drop_repeated_keys(json, json->root, &seen);
    map_free(&seen);
    return true;
}

void json_free(json *json) {
    arena_free(&json->arena);
    buffer_free(&json->text);
}

/* Writes a node's JSON Pointer, as in RFC 6901. */
static void write_pointer(const cJSON *node, buffer *pointer) {
    const json_node *position = position_of(node);
    if (!position->parent)
        return;
    write_pointer(position->parent, pointer);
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
    write_pointer(node, &pointer);
    place place = text_cursor_place(cursor, json->file);
    place.pointer = pointer.size <= MAX_POINTER_LENGTH ? arena_string(arena, buffer_text(&pointer)) : NULL;
    arena->failed |= pointer.failed;
    buffer_free(&pointer);
    return place;
}

place json_place(const json *json, const cJSON *node) {
    return place_at(json, node, position_of(node)->value);
}

place json_key_place(const json *json, const cJSON *node) {
    return place_at(json, node, position_of(node)->key);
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

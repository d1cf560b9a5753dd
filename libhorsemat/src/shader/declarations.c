#include "shader/declarations.h"

#include "mesh/mesh.h"
#include "shader/lexer.h"
#include "shader/varyings.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_VERSION = 330 };

/* Every device supports these limits. Some drivers do not check them, and may crash past them. */
enum { MAX_LOCATIONS = 15, MAX_GEOMETRY_COMPONENTS = 1024 };

typedef struct adapter {
    shader *shader;
    report *report;
    arena arena;
    map locations; /* the locations of the author's own varyings, by name */
    uint32_t next_location;

    code_block block;
    buffer text;        /* the block's new text */
    const char *copied; /* the position up to which the old text has been copied */
    source aliases;
    int open_conditions;
    const char *color_name;
    token max_vertices;
} adapter;

/* Holds what we need to know of a top-level statement. */
typedef struct declaration {
    token first, storage, type,
        /* `storage` is in, out, uniform or buffer. An interface block's name is its type's name. */
        name;
    uint32_t slots;
    bool has_location, has_members, is_array, is_list;
    long location, length;
} declaration;

static void report_error(adapter *adapter, token at, const char *message, const char *hint) {
    place place = source_origin_of(&adapter->shader->code[adapter->block], at.start.line);
    place.column = at.start.column;
    report_add(adapter->report, DIAGNOSTIC_SHADER_SYNTAX, place, "%s", message);
    report_hint(adapter->report, "%s", hint);
}

static void copy_until(adapter *adapter, const char *end) {
    buffer_add_bytes(&adapter->text, adapter->copied, (size_t)(end - adapter->copied));
    adapter->copied = end;
}

static void blank(adapter *adapter, const char *start, const char *end) {
    copy_until(adapter, start);
    for (; adapter->copied < end; adapter->copied++)
        buffer_add(&adapter->text, *adapter->copied == '\n' ? "\n" : " ");
}

/* Adapts a directive from just after its "#", and moves the cursor past it and its continued lines. */
static void adapt_directive(adapter *adapter, token hash, text_cursor *cursor) {
    shader *shader = adapter->shader;
    const char *end = lexer_directive_end(cursor->at);
    text_cursor after = *cursor;
    token directive = lexer_next(&after);
    adapter->open_conditions += lexer_condition_nesting(directive);
    if (token_is(directive, "version"))
        shader->glsl_version = MAX(shader->glsl_version, (uint32_t)strtoul(after.at, NULL, 10));
    if (token_is(directive,
                 /* An extension is moved out of any #ifdef around it, so it is then only enabled, and not
                    required. */
                 "extension")) {
        size_t length =
            adapter->open_conditions ? strcspn(hash.start.at, ":\n") : (size_t)(end - hash.start.at);
        source_add(&shader->extensions, source_origin_of(&shader->code[adapter->block], hash.start.line),
                   "%.*s%s", (int)length, hash.start.at, adapter->open_conditions ? ": enable" : "");
    }
    if (token_is(directive, "version") || token_is(directive, "extension") || token_is(directive, "line"))
        blank(adapter, hash.start.at, end);
    text_cursor_advance(cursor, (size_t)(end - cursor->at));
}

static void alias(adapter *adapter, const char *name, const char *prefix, const char *ours) {
    if (*prefix || strcmp(name, ours) != 0)
        source_add(&adapter->aliases, GENERATED, "#undef %s\n#define %s %s%s", name, name, prefix, ours);
}

static void adapt_attribute(adapter *adapter, const declaration *found, const char *name) {
    for (long i = 0; i < VERTEX_ATTRIBUTE_COUNT; i++) {
        bool is_meant =
            strcmp(name, VERTEX_ATTRIBUTES[i].name) == 0 || (found->has_location && found->location == i);
        if (is_meant &&
            token_is(found->type, arena_format(&adapter->arena, "vec%u", VERTEX_ATTRIBUTES[i].floats))) {
            alias(adapter, name, "", VERTEX_ATTRIBUTES[i].name);
            return;
        }
    }
    report_error(adapter, found->name, "meshes have no such attribute",
                 "the attributes, from location 0, are vec3 a_position, vec3 a_normal, vec4 a_tangent, vec2 "
                 "a_uv, vec2 a_uv1, "
                 "vec4 a_color");
}

static void adapt_color(adapter *adapter, const declaration *found, const char *name) {
    if (!token_is(found->type, "vec4") || found->is_array ||
        (adapter->color_name && strcmp(adapter->color_name, name) != 0))
        report_error(adapter, found->name, "a fragment stage has one output, a vec4",
                     "write linear RGB and straight alpha to it");
    adapter->color_name = name;
    alias(adapter, name, "", "outputColor");
}

/* Assigns a location to one of the author's own varyings. Stages are adapted in pipeline order, so the output
   that matches an input has already been seen. */
static void adapt_own_varying(adapter *adapter, const declaration *found, const char *name) {
    uint32_t slots = MIN(found->slots, MAX_LOCATIONS) * (uint32_t)MIN(MAX(found->length, 1), MAX_LOCATIONS);
    uint32_t *location = map_get(&adapter->locations, hash_string(0, name));
    if (!location && token_is(found->storage, "in") && !found->has_location && adapter->block != CODE_COMMON)
        report_error(adapter, found->name, "no earlier stage has this output",
                     "declare it in an earlier stage, or use a built-in varying such as v_uv");
    long first = found->has_location ? found->location : (long)adapter->next_location;
    if (!location && first > MAX_LOCATIONS - (long)slots)
        report_error(adapter, found->name, "there is no room for this varying",
                     "a shader's own varyings use locations 6 to 14, and each location holds one vector");
    if (!location && (location = arena_alloc(&adapter->arena, sizeof *location))) {
        *location = adapter->next_location;
        adapter->next_location += slots;
        adapter->arena.failed |= !map_put(&adapter->locations, hash_string(0, name), location);
    }
    copy_until(adapter, found->first.start.at);
    if (!found->has_location)
        buffer_format(&adapter->text, "HM_LOCATION(%u) ", location ? *location : 0);
}

static void adapt_declaration(adapter *adapter, const declaration *found, const char *end) {
    const char *name = arena_copy(&adapter->arena, found->name.start.at, found->name.length);
    bool is_input = token_is(found->storage, "in");
    if (strcmp(name, "gl_PerVertex") == 0)
        return;
    if (found->is_list) {
        report_error(adapter, found->name, "this declares several variables at once",
                     "declare each one separately");
    } else if (token_is(found->storage, "buffer")) {
        report_error(adapter, found->name,
                     "this buffer would never be filled, since storage buffers are not supported",
                     "pass its values as Properties, or as a texture");
    } else if (token_is(found->storage, "uniform")) {
        if (strcmp(name, "time") != 0 && !shader_find_property(adapter->shader, name))
            report_error(adapter, found->name, "this uniform would never get a value",
                         "declare it in Properties, or use a built-in uniform such as hm_clip_from_world");
    } else if (varyings_is_builtin(name)) {
        if (found->is_array)
            alias(adapter, name, is_input ? "in_" : "hm_control_", name + 2);
    } else if (is_input && adapter->block == code_of_stage(HM_STAGE_VERTEX)) {
        adapt_attribute(adapter, found, name);
    } else if (!is_input && adapter->block == code_of_stage(HM_STAGE_FRAGMENT)) {
        adapt_color(adapter, found, name);
    } else {
        adapt_own_varying(adapter, found, name);
        return;
    }
    blank(adapter, found->first.start.at, end);
}

static void note_token(declaration *found, token each, token previous, int braces, int parentheses) {
    if (each.kind == TOKEN_NUMBER && found->has_location && found->location < 0)
        found->location = strtol(each.start.at, NULL, 10);
    if (token_is(each, "location")) {
        found->has_location = true;
        found->location = -1;
    }
    if (parentheses > 0)
        return;
    if (token_is(each, "in") || token_is(each, "out") || token_is(each, "uniform")) {
        found->storage = each;
    } else if (token_is(each, "{") && braces == 0 && token_is(found->type, "buffer")) {
        found->storage = found->type;
    } else if (each.kind == TOKEN_WORD && braces == 0 && !found->has_members && !found->is_array) {
        found->type = found->name;
        found->name = each;
    }
    if (each.kind == TOKEN_WORD && each.length >= 4 && memcmp(each.start.at, "mat", 3) == 0)
        found->slots += 3;
    if (each.kind == TOKEN_NUMBER && token_is(previous, "["))
        found->length = strtol(each.start.at, NULL, 10);
    if ((token_is(each, ";") || token_is(each, ",")) && (braces > 0 || !found->has_members))
        found->slots++;
    found->has_members |= token_is(each, "{");
    found->is_array |= token_is(each, "[") && braces == 0;
    found->is_list |= token_is(each, ",") && braces == 0;
}

static void check_geometry(adapter *adapter) {
    token count = adapter->max_vertices;
    long components = 4 * (1 + (long)adapter->next_location); /* with gl_Position */
    if (count.kind == TOKEN_NUMBER && strtol(count.start.at, NULL, 0) > MAX_GEOMETRY_COMPONENTS / components)
        report_error(adapter, count, "not every device can emit so many vertices",
                     arena_format(&adapter->arena, "set max_vertices to %ld or less",
                                  MAX_GEOMETRY_COMPONENTS / components));
    adapter->max_vertices = (token){0};
}

static void adapt_block(adapter *adapter) {
    text_cursor cursor = text_cursor_start(adapter->copied);
    declaration found = {0};
    token previous = {0};
    int braces = 0, parentheses = 0;
    for (token each; (each = lexer_next(&cursor)).kind != TOKEN_END; previous = each) {
        if (token_is(each, "#")) {
            adapt_directive(adapter, each, &cursor);
            continue;
        }
        text_cursor ahead = cursor;
        if (token_is(previous, "max_vertices") && token_is(each, "="))
            adapter->max_vertices = lexer_next(&ahead);
        found.first = found.first.length ? found.first : each;
        note_token(&found, each, previous, braces, parentheses);
        adapter->shader->defines_main[adapter->block] |=
            braces == 0 && token_is(each, "main") && token_is(previous, "void");
        braces += token_nesting(each, "{", "}");
        parentheses += token_nesting(each, "(", ")");
        bool is_end = braces == 0 && token_is(each, ";");
        if (is_end && found.storage.length && found.name.start.at > found.storage.start.at &&
            found.first.start.at >= adapter->copied)
            adapt_declaration(adapter, &found, cursor.at);
        if (is_end || (braces == 0 && token_is(each, "}") && !found.storage.length))
            found = (declaration){0};
    }
    if (adapter->open_conditions > 0)
        report_error(adapter, previous, "an #if of this block has no #endif",
                     "close it before the block ends");
    check_geometry(adapter);
    copy_until(adapter, cursor.at);
}

void declarations_adapt(shader *shader, report *report) {
    const host *host = shader->base.host;
    adapter adapter = {shader, report, {.host = host}, {.host = host}, .next_location = VARYING_COUNT};
    shader->glsl_version = MIN_VERSION;
    for (adapter.block = 0; adapter.block < CODE_BLOCK_COUNT; adapter.block++) {
        source *code = &shader->code[adapter.block];
        if (code->text.failed || !code->text.size)
            continue;
        adapter.text = (buffer){.host = host};
        adapter.copied = code->text.data;
        adapter.open_conditions = 0;
        source_init(&adapter.aliases, host);
        adapt_block(&adapter);
        buffer_free(&code->text);
        code->text = adapter.text;
        source_append(&adapter.aliases, code);
        source_free(code);
        *code = adapter.aliases;
    }
    shader->arena.failed |= adapter.arena.failed;
    map_free(&adapter.locations);
    arena_free(&adapter.arena);
}

#include "shader/declarations.h"

#include "core/names.h"
#include "shader/lexer.h"
#include "shader/varyings.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_VERSION = 330, MOST_SLOTS = 64 };

static const char *const OUR_DECLARATIONS[] = {"a_position", "a_normal",    "a_tangent", "a_uv", "a_uv1",
                                               "a_color",    "outputColor", "time",      NULL};

typedef struct adapter {
    shader *shader;
    arena arena;
    map locations; /* by name */
    uint32_t next_location;

    code_block block;
    buffer text;        /* the block's new text */
    const char *copied; /* how far the old one has been taken over */
    source aliases;
} adapter;

/* A statement at the top level, as far as we care. */
typedef struct declaration {
    token first, storage, name; /* storage is in, out or uniform; an interface block's name is its type's */
    uint32_t slots;
    bool has_location, has_members, is_array;
    long length; /* of the array, if that is a plain number */
} declaration;

static void copy_until(adapter *adapter, const char *end) {
    buffer_add_bytes(&adapter->text, adapter->copied, (size_t)(end - adapter->copied));
    adapter->copied = end;
}

static void blank(adapter *adapter, const char *start, const char *end) {
    copy_until(adapter, start);
    for (; adapter->copied < end; adapter->copied++)
        buffer_add(&adapter->text, *adapter->copied == '\n' ? "\n" : " ");
}

/* After the "#". Moves the cursor past the directive, with its continued lines. */
static void adapt_directive(adapter *adapter, token hash, text_cursor *cursor) {
    shader *shader = adapter->shader;
    const char *end = cursor->at + strcspn(cursor->at, "\n");
    while (*end && end[-1] == '\\')
        end += 1 + strcspn(end + 1, "\n");
    text_cursor after = *cursor;
    token directive = lexer_next(&after);
    if (token_is(directive, "version"))
        shader->glsl_version = MAX(shader->glsl_version, (uint32_t)strtoul(after.at, NULL, 10));
    if (token_is(directive, "extension"))
        source_add(&shader->extensions, source_origin_of(&shader->code[adapter->block], hash.start.line),
                   "%.*s", (int)(end - hash.start.at), hash.start.at);
    if (token_is(directive, "version") || token_is(directive, "extension"))
        blank(adapter, hash.start.at, end);
    text_cursor_advance(cursor, (size_t)(end - cursor->at));
}

static void assign_location(adapter *adapter, const declaration *found, const char *name) {
    uint32_t *location = map_get(&adapter->locations, hash_string(0, name));
    if (!location && (location = arena_alloc(&adapter->arena, sizeof *location))) {
        *location = adapter->next_location;
        adapter->next_location += found->slots * (uint32_t)MIN(MAX(found->length, 1), MOST_SLOTS);
        adapter->arena.failed |= !map_put(&adapter->locations, hash_string(0, name), location);
    }
    copy_until(adapter, found->first.start.at);
    buffer_format(&adapter->text, "HM_LOCATION(%u) ", location ? *location : 0);
}

static void adapt_declaration(adapter *adapter, const declaration *found, const char *end) {
    const char *name = arena_copy(&adapter->arena, found->name.start.at, found->name.length);
    bool is_input = token_is(found->storage, "in"), is_output = token_is(found->storage, "out");
    bool is_color = is_output && adapter->block == code_of_stage(HM_STAGE_FRAGMENT);
    if (varyings_is_given(name) || names_find(OUR_DECLARATIONS, name) >= 0 || is_color) {
        blank(adapter, found->first.start.at, end);
        if (is_color && strcmp(name, "outputColor") != 0)
            source_add(&adapter->aliases, GENERATED, "#define %s outputColor", name);
        else if (found->is_array && varyings_is_given(name))
            source_add(&adapter->aliases, GENERATED, "#undef %s\n#define %s %s%s", name, name,
                       is_input ? "in_" : "hm_control_", name + 2);
    } else if ((is_input || is_output) && !found->has_location && strcmp(name, "gl_PerVertex") != 0) {
        assign_location(adapter, found, name);
    }
}

static void note_token(declaration *found, token each, token previous, int braces, int parentheses) {
    found->has_location |= token_is(each, "location");
    if (parentheses > 0)
        return;
    if (token_is(each, "in") || token_is(each, "out") || token_is(each, "uniform"))
        found->storage = each;
    else if (each.kind == TOKEN_WORD && braces == 0 && !found->has_members && !found->is_array)
        found->name = each;
    if (each.kind == TOKEN_WORD && each.length >= 4 && memcmp(each.start.at, "mat", 3) == 0)
        found->slots += 3;
    if (each.kind == TOKEN_NUMBER && token_is(previous, "["))
        found->length = strtol(each.start.at, NULL, 10);
    found->slots += token_is(each, ";") && (braces > 0 || !found->has_members);
    found->has_members |= token_is(each, "{");
    found->is_array |= token_is(each, "[") && braces == 0;
}

static void adapt_block(adapter *adapter) {
    text_cursor cursor = text_cursor_start(adapter->copied);
    declaration found = {0};
    int braces = 0, parentheses = 0;
    for (token each, previous = {0}; (each = lexer_next(&cursor)).kind != TOKEN_END; previous = each) {
        if (token_is(each, "#")) {
            adapt_directive(adapter, each, &cursor);
            continue;
        }
        found.first = found.first.length ? found.first : each;
        note_token(&found, each, previous, braces, parentheses);
        adapter->shader->defines_main[adapter->block] |=
            braces == 0 && token_is(each, "main") && token_is(previous, "void");
        braces += token_is(each, "{") - token_is(each, "}");
        parentheses += token_is(each, "(") - token_is(each, ")");
        bool is_end = braces == 0 && token_is(each, ";");
        if (is_end && found.storage.length && found.name.start.at > found.storage.start.at &&
            found.first.start.at >= adapter->copied)
            adapt_declaration(adapter, &found, cursor.at);
        if (is_end || (braces == 0 && token_is(each, "}") && !found.storage.length))
            found = (declaration){0};
    }
    copy_until(adapter, cursor.at);
}

void declarations_adapt(shader *shader) {
    const host *host = shader->base.host;
    adapter adapter = {shader, {.host = host}, {.host = host}, .next_location = VARYING_COUNT};
    shader->glsl_version = LEAST_VERSION;
    for (adapter.block = 0; adapter.block < CODE_BLOCK_COUNT; adapter.block++) {
        source *code = &shader->code[adapter.block];
        if (code->text.failed || !code->text.size)
            continue;
        adapter.text = (buffer){.host = host};
        adapter.copied = code->text.data;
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

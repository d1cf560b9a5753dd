#include "shader/complexity.h"

#include "shader/lexer.h"

#include <string.h>

/* The first two limits count tokens after macros are expanded. */
enum { MAX_STATEMENT_TOKENS = 16000, MAX_PROGRAM_TOKENS = 4000000, MAX_NESTING = 100 };

/* Holds upper bounds on how many tokens a macro makes, and how many times it repeats its arguments. */
typedef struct growth {
    double tokens, repeats;
} growth;

/* Describes one #define. Only the compiler knows which definition of a name applies, so the largest one
   counts. */
typedef struct macro {
    text_cursor parameters, body; /* the same, if it has no parameters */
    const char *end;
    struct macro *earlier;
    growth growth; /* of this and the earlier ones */
    bool is_measured;
} macro;

typedef struct meter {
    arena arena;
    map macros; /* the last of each name */
    int depth;  /* of macros within macros */
} meter;

/* Holds the measurements of a run of tokens. */
typedef struct tally {
    growth sum;
    double scales[MAX_NESTING + 1]; /* how often what is inside each open bracket is repeated */
    double pending;                 /* by the macro that was just named */
    int depth;
} tally;

static const tally EMPTY_TALLY = {.scales = {1}, .pending = 1};

static uint64_t key_of(token word) {
    return hash_bytes(0, word.start.at, word.length);
}

static void collect_macros(meter *meter, const char *text) {
    text_cursor cursor = text_cursor_start(text);
    for (token each; (each = lexer_next(&cursor)).kind != TOKEN_END;) {
        text_cursor after = cursor;
        if (!token_is(each, "#") || !token_is(lexer_next(&after), "define"))
            continue;
        token name = lexer_next(&after);
        macro *found = arena_alloc(&meter->arena, sizeof *found);
        if (!found)
            return;
        *found = (macro){after, after, lexer_directive_end(cursor.at),
                         .earlier = map_get(&meter->macros, key_of(name))};
        while (*after.at == '(' && found->body.at < found->end && !token_is(lexer_next(&found->body), ")"))
            continue;
        meter->arena.failed |= !map_put(&meter->macros, key_of(name), found);
        text_cursor_advance(&cursor, (size_t)(found->end - cursor.at));
    }
}

static bool is_parameter(const macro *macro, token word) {
    text_cursor cursor = macro->parameters;
    for (int i = 0; i < MAX_NESTING && cursor.at < macro->body.at; i++)
        if (key_of(lexer_next(&cursor)) == key_of(word))
            return true;
    return false;
}

static void measure_macro(meter *meter, macro *last);

/* Adds a token to the tally. `owner` is the macro whose body has the token, or NULL. */
static void add_token(meter *meter, tally *tally, token each, const macro *owner) {
    double scale = tally->scales[tally->depth], pending = tally->pending;
    macro *named = each.kind == TOKEN_WORD ? map_get(&meter->macros, key_of(each)) : NULL;
    tally->pending = 1;
    tally->sum.tokens += scale;
    if (token_is(each, "(") || token_is(each, "[") || token_is(each, "{")) {
        if (tally->depth == MAX_NESTING)
            tally->sum.tokens += MAX_PROGRAM_TOKENS;
        else
            tally->scales[++tally->depth] = scale * pending;
    } else if (token_is(each, ")") || token_is(each, "]") || token_is(each, "}")) {
        if (tally->depth > 0)
            tally->depth--;
    } else if (owner && each.kind == TOKEN_WORD && is_parameter(owner, each)) {
        tally->sum.repeats += scale;
    } else if (named) {
        measure_macro(meter, named);
        tally->sum.tokens += scale * named->growth.tokens;
        tally->pending = MAX(named->growth.repeats, 1);
    }
}

static void measure_macro(meter *meter, macro *last) {
    if (last->is_measured) /* or is being: a macro is not expanded within itself */
        return;
    last->is_measured = true;
    growth maximum = {++meter->depth > MAX_NESTING ? MAX_PROGRAM_TOKENS : 0, 0};
    for (const macro *each = last; each && maximum.tokens < MAX_PROGRAM_TOKENS; each = each->earlier) {
        tally tally = EMPTY_TALLY;
        text_cursor cursor = each->body;
        for (token token; (token = lexer_next(&cursor)).start.at < each->end;)
            add_token(meter, &tally, token, each);
        maximum.tokens = MAX(maximum.tokens, MIN(tally.sum.tokens, MAX_PROGRAM_TOKENS));
        maximum.repeats =
            MAX(maximum.repeats, MIN(MAX(tally.sum.repeats, tally.pending), MAX_PROGRAM_TOKENS));
    }
    last->growth = maximum;
    meter->depth--;
}

/* Adds the block's tokens to *total. Returns the first that is past a limit, or the end. */
static token find_excess(meter *meter, const char *text, double *total) {
    tally code = EMPTY_TALLY;
    text_cursor cursor = text_cursor_start(text);
    token each;
    while ((each = lexer_next(&cursor)).kind != TOKEN_END) {
        tally directive, *current = &code;
        text_cursor after = cursor;
        if (token_is(each, "#")) {
            const char *end = lexer_directive_end(cursor.at);
            bool is_expanded = !token_is(lexer_next(&after), "define");
            directive = EMPTY_TALLY;
            current = &directive;
            for (token word; is_expanded && (word = lexer_next(&after)).start.at < end;)
                add_token(meter, current, word, NULL);
            text_cursor_advance(&cursor, (size_t)(end - cursor.at));
        } else {
            add_token(meter, current, each, NULL);
        }
        if (current->sum.tokens > MAX_STATEMENT_TOKENS || *total + current->sum.tokens > MAX_PROGRAM_TOKENS)
            break;
        /* A long table is a list, which takes no stack. */
        if (current == &directive || token_is(each, ";") || (token_is(each, ",") && code.depth <= 3)) {
            *total += current->sum.tokens;
            current->sum.tokens = 0;
        }
    }
    return each;
}

void complexity_check(const shader *shader, report *report) {
    meter meter = {.arena.host = shader->base.host, .macros.host = shader->base.host};
    for (size_t i = 0; i < CODE_BLOCK_COUNT; i++)
        collect_macros(&meter, buffer_text(&shader->code[i].text));
    double total = 0;
    for (size_t i = 0; i < CODE_BLOCK_COUNT; i++) {
        token excess = find_excess(&meter, buffer_text(&shader->code[i].text), &total);
        if (excess.kind == TOKEN_END)
            continue;
        place place = source_origin_of(&shader->code[i], excess.start.line);
        place.column = excess.start.column;
        report_add(report, DIAGNOSTIC_LIMIT, place,
                   "this code is too long or too deeply nested for a compiler");
        report_hint(report, "with macros expanded, a statement may have %d tokens and %d open brackets",
                    MAX_STATEMENT_TOKENS, MAX_NESTING);
        break;
    }
    report->arena.failed |= meter.arena.failed;
    map_free(&meter.macros);
    arena_free(&meter.arena);
}

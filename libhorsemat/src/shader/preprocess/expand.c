#include "shader/preprocess/expand.h"

#include "shader/preprocess/directives.h"
#include "shader/preprocess/macros.h"

#include <string.h>

typedef struct argument {
    size_t start, count; /* its range in the call's tokens */
    pp_tokens expanded;
} argument;

/* Holds a macro's arguments as they were written, with their brackets and commas. */
typedef struct call {
    pp_tokens tokens;
    ARRAY(argument) arguments;
} call;

/* Pushes `tokens` to be read next, and takes ownership of them. */
static bool push_frame(pp_run *run, pp_tokens *tokens, pp_macro *macro, bool is_last) {
    pp_frame frame = {.tokens = *tokens, .macro = macro, .is_last = is_last};
    *tokens = (pp_tokens){0};
    if (run->frames.count == PP_MAX_OPEN_MACROS)
        pp_stop(run, PP_MACROS_TOO_DEEP);
    /* Deep nesting costs extra steps, because Mesa searches the open macros at each expansion. */
    if (!pp_spend(run, 1 + run->frames.count / 16) || !ARRAY_PUSH(run->arena.host, run->frames, frame)) {
        host_free(run->arena.host, frame.tokens.items);
        return pp_stop(run, PP_OUT_OF_MEMORY);
    }
    if (macro)
        macro->is_open = true;
    return true;
}

static void pop_frame(pp_run *run) {
    pp_frame *frame = &run->frames.items[--run->frames.count];
    if (frame->macro)
        frame->macro->is_open = false;
    host_free(run->arena.host, frame->tokens.items);
}

/* Returns the next token, without expanding it. */
static pp_token read_token(pp_run *run) {
    pp_token token = run->lookahead;
    run->lookahead.kind = PP_END;
    if (run->verdict != PP_OK)
        return (pp_token){.text = ""};
    if (token.kind != PP_END)
        return token;
    for (; run->frames.count > 0; pop_frame(run)) {
        pp_frame *frame = &run->frames.items[run->frames.count - 1];
        if (frame->next < frame->tokens.count) {
            token = frame->tokens.items[frame->next++];
            const pp_macro *macro = pp_find_macro(run, token);
            token.is_final |= macro && macro->is_open;
            return token;
        }
        if (frame->is_last)
            return (pp_token){.text = ""};
    }
    return pp_read_text(run);
}

/* Reads a macro call, starting at its "(". Returns whether the closing bracket was found. */
static bool read_call(pp_run *run, pp_token token, call *call) {
    size_t depth = 0, start = 1;
    for (; token.kind != PP_END && pp_append(run, &call->tokens, token); token = read_token(run)) {
        depth += pp_is(token, "(");
        depth -= pp_is(token, ")");
        if (depth > 1 || (depth == 1 && !pp_is(token, ",")))
            continue;
        argument found = {.start = start, .count = call->tokens.count - 1 - start};
        start = call->tokens.count;
        if (!ARRAY_PUSH(run->arena.host, call->arguments, found))
            return pp_stop(run, PP_OUT_OF_MEMORY);
        if (depth == 0)
            return true;
    }
    return false;
}

static bool is_pasted_as_written(pp_run *run, const pp_token *tokens, size_t count) {
    for (size_t i = 0; i < count && pp_spend(run, 1); i++)
        if (pp_is_defined(run, tokens[i]))
            return !pp_choose(run->choices, PP_QUIRK_PASTES_EXPANDED);
    return true;
}

static void append_argument(pp_run *run, const call *call, const argument *given, bool is_pasted,
                            pp_tokens *out) {
    const pp_token *tokens = call->tokens.items + given->start;
    size_t count = given->count;
    if (!is_pasted || !is_pasted_as_written(run, tokens, count)) {
        tokens = given->expanded.items;
        count = given->expanded.count;
    }
    if (count == 0)
        pp_append(run, out, (pp_token){.text = "", .kind = PP_EMPTY_ARGUMENT});
    for (size_t i = 0; i < count && pp_append(run, out, tokens[i]); i++)
        continue;
}

/* Pastes `right` on to `left`. Returns false if they do not form a single token. */
static bool paste(pp_run *run, pp_token *left, pp_token right) {
    if (left->kind == PP_EMPTY_ARGUMENT || right.kind == PP_EMPTY_ARGUMENT) {
        *left = right.kind == PP_EMPTY_ARGUMENT ? *left : right;
        return true;
    }
    bool is_name = left->kind == PP_WORD && (right.kind == PP_WORD || right.kind == PP_NUMBER);
    bool is_number = left->kind == PP_NUMBER && (right.kind == PP_NUMBER || right.kind == PP_WORD);
    bool is_operator = left->kind == PP_SYMBOL && right.kind == PP_SYMBOL &&
                       strchr("<>=!+-*/%&|^", left->text[0]) && strchr("<>=+-&|^", right.text[0]);
    if (!(is_name || is_number || is_operator) || !pp_spend(run, (left->length + right.length) / 4))
        return false;
    char *text = arena_alloc(&run->arena, left->length + right.length);
    if (!text)
        return pp_stop(run, PP_OUT_OF_MEMORY);
    memcpy(text, left->text, left->length);
    memcpy(text + left->length, right.text, right.length);
    *left = (pp_token){.text = text, .length = left->length + right.length, .kind = left->kind};
    return true;
}

/* Applies each ##. GLSL's compilers also apply one that came in an argument. */
static void apply_pastes(pp_run *run, pp_tokens *tokens) {
    size_t kept = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        if (tokens->items[i].kind != PP_PASTE)
            tokens->items[kept++] = tokens->items[i];
        else if (kept > 0 && i + 1 < tokens->count)
            i += paste(run, &tokens->items[kept - 1], tokens->items[i + 1]);
    }
    tokens->count = 0;
    for (size_t i = 0; i < kept; i++)
        if (tokens->items[i].kind != PP_EMPTY_ARGUMENT)
            tokens->items[tokens->count++] = tokens->items[i];
}

/* Expands a macro: its body, with the arguments substituted, is read next. */
static void substitute(pp_run *run, pp_macro *macro, const call *call) {
    /* glslang expands even the arguments that are not used. */
    for (size_t i = 0; i < call->arguments.count; i++) {
        argument *given = &call->arguments.items[i];
        pp_expand_tokens(run, call->tokens.items + given->start, given->count, &given->expanded);
    }
    pp_tokens tokens = {0};
    /* Many parameters cost extra steps, because compilers search them for each word of the body. */
    for (size_t i = 0; i < macro->length && pp_spend(run, macro->parameter_count / 16); i++) {
        pp_token token = macro->body[i];
        bool is_pasted = (i > 0 && macro->body[i - 1].kind == PP_PASTE) ||
                         (i + 1 < macro->length && macro->body[i + 1].kind == PP_PASTE);
        if (token.parameter > 0 && token.parameter <= call->arguments.count)
            append_argument(run, call, &call->arguments.items[token.parameter - 1], is_pasted, &tokens);
        else
            pp_append(run, &tokens, token);
    }
    apply_pastes(run, &tokens);
    push_frame(run, &tokens, macro, false);
}

/* Expands a macro that takes arguments. Returns false if the right number of them does not follow. */
static bool expand_call(pp_run *run, pp_macro *macro) {
    pp_token next = read_token(run);
    if (!pp_is(next, "(")) {
        run->lookahead = next;
        return false;
    }
    call call = {0};
    bool was_in_call = run->is_in_call;
    run->is_in_call = true;
    bool is_closed = read_call(run, next, &call);
    run->is_in_call = was_in_call;
    bool fits = is_closed && (macro->parameter_count == 0 ? call.tokens.count == 2
                                                          : call.arguments.count == macro->parameter_count);
    if (fits)
        substitute(run, macro, &call);
    else /* a compiler reports an error here, but may still expand the arguments */
        push_frame(run, &call.tokens, NULL, false);
    for (size_t i = 0; i < call.arguments.count; i++)
        host_free(run->arena.host, call.arguments.items[i].expanded.items);
    host_free(run->arena.host, call.arguments.items);
    host_free(run->arena.host, call.tokens.items);
    return fits;
}

/* Reads the operand of `defined`, and returns the answer. */
static pp_token read_defined(pp_run *run) {
    pp_token name = read_token(run);
    bool has_brackets = pp_is(name, "(");
    if (has_brackets)
        name = read_token(run);
    if (name.kind != PP_WORD || (has_brackets && !pp_is(read_token(run), ")")))
        pp_stop(run, PP_BAD_DIRECTIVE);
    return (pp_token){.text = pp_is_defined(run, name) ? "1" : "0", .length = 1, .kind = PP_NUMBER};
}

pp_token pp_next(pp_run *run) {
    for (;;) {
        pp_token token = read_token(run);
        if (run->frames.count == 0 && token.kind != PP_END)
            pp_begin_use(run);
        if (token.kind != PP_WORD)
            return token;
        if (run->is_in_condition && pp_is(token, "defined"))
            return read_defined(run);
        if (pp_is(token, "__LINE__"))
            return pp_number(run, pp_locate_use(run).line);
        pp_macro *macro = pp_find_macro(run, token);
        if (!macro || macro->is_open ||
            (token.is_final && !pp_choose(run->choices, PP_QUIRK_NOTHING_IS_FINAL)))
            return token;
        if (!macro->takes_arguments)
            substitute(run, macro, &(call){0});
        else if (!expand_call(run, macro))
            return token;
    }
}

void pp_expand_tokens(pp_run *run, const pp_token *tokens, size_t count, pp_tokens *out) {
    if (run->open_arguments == PP_MAX_OPEN_ARGUMENTS)
        pp_stop(run, PP_MACROS_TOO_DEEP);
    pp_tokens copy = {0};
    for (size_t i = 0; i < count && pp_append(run, &copy, tokens[i]); i++)
        continue;
    size_t outer = run->frames.count;
    if (!push_frame(run, &copy, NULL, true))
        return;
    run->open_arguments++;
    for (pp_token token; (token = pp_next(run)).kind != PP_END;)
        pp_append(run, out, token);
    run->open_arguments--;
    while (run->frames.count > outer)
        pop_frame(run);
}

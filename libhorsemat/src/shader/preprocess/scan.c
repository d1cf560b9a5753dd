#include "shader/preprocess/scan.h"

#include <string.h>

static const char *skip_continuations(const char *at) {
    while (at[0] == '\\' && at[1] == '\n')
        at += 2;
    return at;
}

/* Returns the character after the one at `at`, which must not be the end. */
static const char *after(const char *at) {
    return skip_continuations(at + 1);
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

static bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

static const char *skip_all(const char *at, const char *letters) {
    while (is_one_of(*at, letters))
        at = after(at);
    return at;
}

static const char *line_comment_end(pp_run *run, const char *at) {
    at += strcspn(at, "\n");
    while (*at && at[-1] == '\\' && !pp_choose(run->choices, PP_QUIRK_COMMENT_ENDS_AT_BACKSLASH))
        at += 1 + strcspn(at + 1, "\n");
    return at;
}

static const char *block_comment_end(const char *at) {
    while (*at && !(*at == '*' && *after(at) == '/'))
        at++;
    return *at ? after(at) + 1 : at;
}

static const char *skip_gaps(pp_run *run, const char *at) {
    for (;;) {
        at = skip_continuations(at);
        if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v')
            at++;
        else if (*at == '/' && *after(at) == '/')
            at = line_comment_end(run, after(at));
        else if (*at == '/' && *after(at) == '*')
            at = block_comment_end(after(at) + 1);
        else
            return at;
    }
}

/* Returns the end of the longest GLSL literal at `at`. */
static const char *literal_end(const char *at) {
    static const char DIGITS[] = "0123456789";
    bool is_float = false;
    if (*at == '0' && is_one_of(*after(at), "xX")) {
        at = skip_all(after(after(at)), "0123456789abcdefABCDEF");
    } else {
        const char *whole_end = at = skip_all(at, DIGITS);
        if (*at == '.')
            at = skip_all(after(at), DIGITS);
        if (is_one_of(*at, "eE"))
            at = skip_all(is_one_of(*after(at), "+-") ? after(after(at)) : after(at), DIGITS);
        is_float = at != whole_end;
    }
    if (is_float && is_one_of(*at, "lLhH") && is_one_of(*after(at), "fF"))
        return after(after(at));
    if (is_float)
        return is_one_of(*at, "fF") ? after(at) : at;
    at = is_one_of(*at, "uU") ? after(at) : at;
    return is_one_of(*at, "lLsS") ? after(at) : at;
}

/* Returns the end of a number. In C's preprocessor, it runs on through letters and points. */
static const char *number_end(pp_run *run, const char *at) {
    const char *end = literal_end(at);
    if ((!is_word_letter(*end) && *end != '.') || pp_choose(run->choices, PP_QUIRK_NUMBER_ENDS_AT_LETTER))
        return end;
    for (char last = 0; is_word_letter(*at) || *at == '.' || (is_one_of(last, "eE") && is_one_of(*at, "+-"));
         at = after(at))
        last = *at;
    return at;
}

static const char *string_end(const char *at) {
    for (at = after(at); *at && *at != '\n' && *at != '"'; at = after(at))
        if (*at == '\\' && is_one_of(*after(at), "\"\\"))
            at = after(at);
    return *at == '"' ? at + 1 : at;
}

static const char *symbol_end(pp_run *run, const char *at) {
    if (*at == '"' && !pp_choose(run->choices, PP_QUIRK_NO_STRINGS))
        return string_end(at);
    const char *second = after(at);
    bool is_pair =
        (*second == *at && is_one_of(*at, "#<>&|^+-")) || (*second == '=' && is_one_of(*at, "<>=!+-*/%&|^"));
    return is_pair ? second + 1 : at + 1;
}

/* Removes the backslash-newline pairs from a token that spans several lines. */
static void join_lines(pp_run *run, pp_token *token) {
    char *joined = arena_alloc(&run->arena, token->length);
    if (!joined) {
        pp_stop(run, PP_OUT_OF_MEMORY);
        return;
    }
    const char *end = token->text + token->length;
    token->length = 0;
    for (const char *at = token->text; at < end; at = after(at))
        joined[token->length++] = *at;
    token->text = joined;
}

pp_token pp_scan(pp_run *run) {
    const char *at = skip_gaps(run, run->at), *end = at;
    pp_token token = {.text = at, .kind = PP_SYMBOL};
    if (!*at || run->verdict != PP_OK)
        return (pp_token){.text = ""};
    if (*at == '\n') {
        token.kind = PP_NEWLINE;
        end++;
    } else if (is_digit(*at) || (*at == '.' && is_digit(*after(at)))) {
        token.kind = PP_NUMBER;
        end = number_end(run, at);
    } else if (is_word_letter(*at)) {
        for (token.kind = PP_WORD; is_word_letter(*end);)
            end = after(end);
    } else {
        end = symbol_end(run, at);
    }
    run->token_start = at;
    run->at = end;
    token.length = (uint32_t)(end - at);
    if (token.length > 2 && memchr(at, '\n', token.length))
        join_lines(run, &token);
    if (*at == '#' && token.length == 2)
        token.kind = PP_PASTE;
    return token;
}

pp_token pp_scan_in_line(pp_run *run) {
    run->at = skip_gaps(run, run->at);
    return *run->at == '\n' ? (pp_token){.text = ""} : pp_scan(run);
}

char pp_peek(const pp_run *run) {
    return *skip_continuations(run->at);
}

void pp_skip_free_text(pp_run *run) {
    const char *end = skip_continuations(run->at);
    while (*end && *end != '\n')
        end = after(end);
    while (pp_scan_in_line(run).kind != PP_END)
        continue;
    if (run->at != end && pp_choose(run->choices, PP_QUIRK_PRAGMA_HAS_NO_COMMENTS))
        run->at = end;
}

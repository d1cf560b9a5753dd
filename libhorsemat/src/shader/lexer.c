#include "shader/lexer.h"

#include <string.h>

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
}

/* Returns the length of the white space or the comment at `at`. */
static size_t gap_length(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end - at) + 2 : strlen(at);
    }
    return strspn(at, " \t\n\f\v");
}

/* Returns the length of the number at `at`. As in C's preprocessor, a number runs on through letters, points
   and the sign of an exponent. */
static size_t number_length(const char *at) {
    size_t length = 1;
    while (is_word_letter(at[length]) || at[length] == '.' ||
           ((at[length] == '-' || at[length] == '+') && (at[length - 1] == 'e' || at[length - 1] == 'E')))
        length++;
    return length;
}

token lexer_next(text_cursor *cursor) {
    for (size_t gap; (gap = gap_length(cursor->at));)
        text_cursor_advance(cursor, gap);
    const char *at = cursor->at;
    token token = {TOKEN_SYMBOL, *cursor, 1};
    if (!*at) {
        token = (struct token){TOKEN_END, *cursor, 0};
    } else if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        token = (struct token){TOKEN_NUMBER, *cursor, number_length(at)};
    } else if (is_word_letter(*at)) {
        for (token.kind = TOKEN_WORD; is_word_letter(at[token.length]);)
            token.length++;
    } else if (*at == '"' && at[1 + strcspn(at + 1, "\"\n")] == '"') {
        token = (struct token){TOKEN_STRING, *cursor, 2 + strcspn(at + 1, "\"")};
    } else {
        while ((at[token.length] & 0xC0) == 0x80)
            token.length++;
    }
    text_cursor_advance(cursor, token.length);
    return token;
}

bool token_is(token token, const char *text) {
    return token.length == strlen(text) && token.length > 0 &&
           memcmp(token.start.at, text, token.length) == 0;
}

const char *lexer_directive_end(const char *at) {
    const char *end = at + strcspn(at, "\n");
    while (*end && end > at && end[-1] == '\\')
        end += 1 + strcspn(end + 1, "\n");
    return end;
}

int token_nesting(token token, const char *open, const char *close) {
    if (token_is(token, open))
        return 1;
    return token_is(token, close) ? -1 : 0;
}

int lexer_condition_nesting(token directive) {
    if (token_is(directive, "ifdef") || token_is(directive, "ifndef"))
        return 1;
    return token_nesting(directive, "if", "endif");
}

bool lexer_mentions(const char *text, const char *word) {
    if (!strstr(text, word))
        return false;
    text_cursor cursor = text_cursor_start(text);
    for (token token; (token = lexer_next(&cursor)).kind != TOKEN_END;)
        if (token_is(token, word))
            return true;
    return false;
}

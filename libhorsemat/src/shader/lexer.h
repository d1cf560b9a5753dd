/* Splits .matershader files and GLSL into tokens. White space and comments are skipped. */
#pragma once

#include "core/text_file.h"

typedef enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL } token_kind;

typedef struct token {
    token_kind kind;
    text_cursor start;
    /* It includes a string's quotes. A quote that is not closed is a symbol. */
    size_t length;
} token;

token lexer_next(text_cursor *cursor);
bool token_is(token token, const char *text);

/* Returns the end of the line that contains `at`, including any continuation lines. */
const char *lexer_directive_end(const char *at);

/* Returns 1 for the token `open`, -1 for `close`, and 0 for any other. */
int token_nesting(token token, const char *open, const char *close);

/* Returns 1 for #if, #ifdef and #ifndef, -1 for #endif, and 0 for any other directive. */
int lexer_condition_nesting(token directive);

/* Returns whether `word` is a token of `text`. */
bool lexer_mentions(const char *text, const char *word);

/* Parses .matershader files, and stops at the first syntax error. */
#pragma once

#include "shader/lexer.h"
#include "shader/shader.h"

/* Fills an empty shader, whose arena holds `text`. Returns false if the report has gained errors. */
bool parser_run(shader *shader, const char *text, include_paths paths, report *report);

/* ---- Shared by the files of the parser ---- */

typedef struct parser {
    shader *shader;
    report *report;
    includer includer;
    token token;                  /* the next token */
    text_cursor cursor;           /* the position just after that token */
    token code[CODE_BLOCK_COUNT]; /* the text of each block of GLSL */
} parser;

place parser_place(const parser *parser, token token);

/* These report an error at a token, and return false. */
bool parser_error(parser *parser, token token, const char *format, ...) PRINTF_LIKE(3, 4);
bool parser_expected(parser *parser, const char *what);

token parser_take(parser *parser);
bool parser_accept(parser *parser, const char *text);
bool parser_expect(parser *parser, const char *text);

/* Returns a token's text, without a string's quotes, in the shader's arena. */
const char *parser_text(parser *parser, token token);
bool parser_number(parser *parser, double *number);

/* Reports a name that GLSL or horsemat reserves. */
bool parser_check_name(parser *parser, token name);

/* Adds a keyword and returns its index, or -1 after reporting that there are too many. */
int parser_add_keyword(parser *parser, const char *keyword, token at);

/* Parses one entry of the Properties block. */
bool parser_property(parser *parser);

#include "shader/parser.h"

#include "core/names.h"
#include "core/os.h"
#include "shader/declarations.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 100 };

place parser_place(const parser *parser, token token) {
    return text_cursor_place(token.start, parser->shader->path);
}

bool parser_error(parser *parser, token token, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_vadd(parser->report, DIAGNOSTIC_SHADER_SYNTAX, parser_place(parser, token), format, arguments);
    va_end(arguments);
    return false;
}

bool parser_expected(parser *parser, const char *what) {
    token found = parser->token;
    if (found.kind == TOKEN_END)
        return parser_error(parser, found, "expected %s, but the file ends", what);
    return parser_error(parser, found, "expected %s, not \"%.*s\"", what, MAX_NAME_LENGTH,
                        parser_text(parser, found));
}

token parser_take(parser *parser) {
    token taken = parser->token;
    parser->token = lexer_next(&parser->cursor);
    return taken;
}

bool parser_accept(parser *parser, const char *text) {
    if (!token_is(parser->token, text))
        return false;
    parser_take(parser);
    return true;
}

bool parser_expect(parser *parser, const char *text) {
    return parser_accept(parser, text) ||
           parser_expected(parser, arena_format(&parser->shader->arena, "\"%s\"", text));
}

const char *parser_text(parser *parser, token token) {
    size_t quote = token.kind == TOKEN_STRING;
    return arena_copy(&parser->shader->arena, token.start.at + quote, token.length - 2 * quote);
}

bool parser_number(parser *parser, double *number) {
    bool is_negative = parser_accept(parser, "-");
    token digits = parser->token;
    if (digits.kind != TOKEN_NUMBER)
        return parser_expected(parser, "a number");
    const char *end;
    *number = (is_negative ? -1 : 1) * os_parse_number(digits.start.at, &end);
    if (end + (*end == 'f') != digits.start.at + digits.length || fabs(*number) > FLT_MAX)
        return parser_expected(parser, "a number");
    parser_take(parser);
    return true;
}

bool parser_check_name(parser *parser, token name) {
    const char *text = parser_text(parser, name),
               *prefix = arena_copy(&parser->shader->arena, text, MIN(strlen(text), 3));
    if (name.length > MAX_NAME_LENGTH)
        return parser_error(parser, name, "a name may have at most %d characters", MAX_NAME_LENGTH);
    if (names_equal_folded(prefix, "hm_") || names_equal_folded(prefix, "gl_") || strstr(text, "__") ||
        strcmp(text, "_") == 0)
        return parser_error(parser, name,
                            "\"%s\" is reserved: names may not start with hm_ or gl_, or contain __", text);
    return true;
}

int parser_add_keyword(parser *parser, const char *keyword, token at) {
    const char **keywords = parser->shader->keywords;
    int index = 0;
    while (keywords[index] && strcmp(keywords[index], keyword) != 0)
        index++;
    if (index == SHADER_MAX_KEYWORDS) {
        report_add(parser->report, DIAGNOSTIC_LIMIT, parser_place(parser, at),
                   "a shader may have at most %d keywords, counting one for each [Map]", SHADER_MAX_KEYWORDS);
        return -1;
    }
    keywords[index] = keyword;
    return index;
}

static bool parse_keyword(parser *parser) {
    if (parser->token.kind != TOKEN_WORD)
        return parser_expected(parser, "a keyword or \"}\"");
    token name = parser_take(parser);
    return parser_check_name(parser, name) &&
           parser_add_keyword(parser, parser_text(parser, name), name) >= 0;
}

/* Parses a state, such as `cull_mode = none`. The value is wrapped as JSON, so that it gets the same checks
   as a state in a material. */
static bool parse_state(parser *parser) {
    if (parser->token.kind != TOKEN_WORD)
        return parser_expected(parser, "a state or \"}\"");
    token key = parser_take(parser);
    if (!parser_accept(parser, "="))
        parser_accept(parser, ":");
    place place = parser_place(parser, parser->token);
    cJSON value = {.type = cJSON_Number};
    if (parser_accept(parser, "true"))
        value.type = cJSON_True;
    else if (parser_accept(parser, "false"))
        value.type = cJSON_False;
    else if (parser->token.kind == TOKEN_WORD || parser->token.kind == TOKEN_STRING)
        value =
            (cJSON){.type = cJSON_String, .valuestring = (char *)parser_text(parser, parser_take(parser))};
    else if (!parser_number(parser, &value.valuedouble))
        return false;

    int row = fields_find(STATE_FIELDS, parser_text(parser, key), parser->report, parser_place(parser, key));
    if (row >= 0)
        fields_read_value(STATE_FIELDS, row, &value, &parser->shader->states, parser->report, place);
    return true;
}

typedef bool entry_parser(parser *parser);

static bool parse_entries(parser *parser, entry_parser *parse_entry) {
    if (!parser_expect(parser, "{"))
        return false;
    while (!parser_accept(parser, "}")) {
        if (!parse_entry(parser))
            return false;
        if (!parser_accept(parser, ","))
            parser_accept(parser, ";");
    }
    return true;
}

/* Finds the end of a block of GLSL. Its includes are expanded later, after those of Common. */
static bool parse_code(parser *parser, token name, code_block block) {
    text_cursor start = parser->cursor;
    if (!parser_expect(parser, "{"))
        return false;
    token last = parser->token;
    for (int depth = 1; depth > 0; depth += token_nesting(last, "{", "}")) {
        last = parser_take(parser);
        if (last.kind == TOKEN_END)
            return parser_error(parser, name, "this block's \"{\" is never closed");
    }
    parser->shader->code_places[block] = parser_place(parser, name);
    parser->code[block] = (token){.start = start, .length = (size_t)(last.start.at - start.at)};
    return true;
}

/* The blocks of GLSL come first, in the order of code_block. */
static const char *const BLOCK_NAMES[] = {"Common",
                                          "Surface",
                                          "Light",
                                          "Ambient",
                                          "Displace",
                                          "VertexShader",
                                          "TessControlShader",
                                          "TessEvalShader",
                                          "GeometryShader",
                                          "FragmentShader",
                                          "Properties",
                                          "Keywords",
                                          "States",
                                          NULL};
static entry_parser *const ENTRY_PARSERS[] = {parser_property, parse_keyword, parse_state};

const char *shader_block_name(code_block block) {
    return BLOCK_NAMES[block];
}

static bool parse_blocks(parser *parser) {
    uint32_t seen = 0;
    while (parser->token.kind != TOKEN_END) {
        if (token_is(parser->token, "#"))
            return parser_error(parser, parser->token,
                                "a preprocessor directive must be inside a block, such as Common { }");
        if (parser->token.kind != TOKEN_WORD)
            return parser_expected(parser, "a block such as Properties { } or Surface { }");
        token name = parser_take(parser);
        const char *text = parser_text(parser, name);
        int block = names_find(BLOCK_NAMES, text);
        if (block < 0) {
            parser_error(parser, name, "unknown block \"%s\"", text);
            report_suggest(parser->report, text, BLOCK_NAMES);
            return false;
        }
        if (seen >> block & 1)
            return parser_error(parser, name, "a shader may have only one %s block", text);
        seen |= 1U << block;
        if (!(block < CODE_BLOCK_COUNT ? parse_code(parser, name, (code_block)block)
                                       : parse_entries(parser, ENTRY_PARSERS[block - CODE_BLOCK_COUNT])))
            return false;
    }
    return true;
}

#define STAGE_BLOCK(name) (CODE_FIRST_STAGE + HM_STAGE_##name)

static bool check_blocks(parser *parser) {
    static const struct {
        code_block block, other;
        bool needs; /* true if `block` needs `other`, and false if it excludes it */
    } RULES[] = {
        {STAGE_BLOCK(FRAGMENT), CODE_SURFACE, false},
        {STAGE_BLOCK(VERTEX), CODE_DISPLACE, false},
        {CODE_LIGHT, CODE_SURFACE, true},
        {CODE_AMBIENT, CODE_SURFACE, true},
        {STAGE_BLOCK(TESS_CONTROL), STAGE_BLOCK(TESS_EVAL), true},
        {STAGE_BLOCK(TESS_EVAL), STAGE_BLOCK(TESS_CONTROL), true},
    };
    const shader *shader = parser->shader;
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        if (shader_has(shader, RULES[i].block) && shader_has(shader, RULES[i].other) != RULES[i].needs) {
            report_add(parser->report, DIAGNOSTIC_SHADER_SYNTAX, shader->code_places[RULES[i].block],
                       RULES[i].needs ? "%s needs a %s block too" : "a shader has either %s or %s, not both",
                       BLOCK_NAMES[RULES[i].block], BLOCK_NAMES[RULES[i].other]);
            return false;
        }
    }
    return shader_has(shader, CODE_SURFACE) || shader_has(shader, STAGE_BLOCK(FRAGMENT)) ||
           parser_error(parser, parser->token, "a shader needs a Surface or a FragmentShader block");
}

static void expand_code(parser *parser) {
    shader *shader = parser->shader;
    for (code_block block = 0; block < CODE_BLOCK_COUNT; block++)
        if (shader_has(shader, block))
            include_expand(&parser->includer, shader->path, parser->code[block].start,
                           parser->code[block].length, &shader->code[block]);
    map_free(&parser->includer.once);
    map_free(&parser->includer.guards);
    declarations_adapt(shader, parser->report);
}

bool parser_run(shader *shader, const char *text, include_paths paths, report *report) {
    parser parser = {.shader = shader,
                     .report = report,
                     .includer = {.arena = &shader->arena,
                                  .guards.host = shader->base.host,
                                  .report = report,
                                  .paths = paths,
                                  .dependencies = &shader->dependencies,
                                  .once = {.host = shader->base.host},
                                  .common = &shader->code[CODE_COMMON]},
                     .cursor = text_cursor_start(text)};
    size_t errors = report->errors;
    parser_take(&parser);
    if (parse_blocks(&parser) && check_blocks(&parser))
        expand_code(&parser);
    return report->errors == errors && !shader->arena.failed;
}

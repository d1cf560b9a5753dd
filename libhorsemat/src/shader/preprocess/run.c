#include "shader/preprocess/run.h"

#include <string.h>

enum { BYTES_PER_STEP = 16 };

void pp_run_free(pp_run *run) {
    const host *host = run->arena.host;
    for (size_t i = 0; i < run->frames.count; i++)
        host_free(host, run->frames.items[i].tokens.items);
    host_free(host, run->frames.items);
    host_free(host, run->branches.items);
    map_free(&run->macros);
    arena_free(&run->arena);
}

bool pp_stop(pp_run *run, pp_verdict verdict) {
    if (run->verdict == PP_OK)
        run->verdict = verdict;
    return false;
}

bool pp_spend(pp_run *run, size_t steps) {
    run->steps += steps;
    if (run->steps > PP_MAX_STEPS || run->steps - run->steps_before_use > PP_MAX_STEPS_PER_USE)
        return pp_stop(run, PP_TOO_MANY_STEPS);
    return run->verdict == PP_OK;
}

bool pp_append(pp_run *run, pp_tokens *tokens, pp_token token) {
    return pp_spend(run, 1 + token.length / BYTES_PER_STEP) &&
           (ARRAY_PUSH(run->arena.host, *tokens, token) || pp_stop(run, PP_OUT_OF_MEMORY));
}

bool pp_measure(pp_run *run, pp_statement *statement, pp_token token) {
    int symbol = token.kind == PP_SYMBOL ? token.text[0] : 0;
    if (symbol == '(' || symbol == '[' || symbol == '{')
        statement->brackets++;
    else if ((symbol == ')' || symbol == ']' || symbol == '}') && statement->brackets > 0)
        statement->brackets--;
    if (++statement->tokens > PP_MAX_STATEMENT_TOKENS || statement->brackets > PP_MAX_BRACKETS)
        return pp_stop(run, PP_STATEMENT_TOO_LARGE);
    /* A long table of constants is a flat list, which needs no stack in a compiler, so its commas restart the
       count. */
    if (symbol == ';' || (symbol == ',' && statement->brackets <= 3))
        statement->tokens = 0;
    return true;
}

void pp_begin_use(pp_run *run) {
    run->use = run->token_start;
    run->steps_before_use = run->steps;
}

text_cursor pp_locate_use(pp_run *run) {
    text_cursor_advance(&run->cursor, (size_t)(run->use - run->cursor.at));
    return run->cursor;
}

bool pp_is(pp_token token, const char *text) {
    return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

/* Defines one run of the GLSL preprocessor over a text, and its limits. A run produces no output. It only
   finds out whether a compiler could preprocess the text within bounded time and memory. */
#pragma once

#include "core/arena.h"
#include "core/map.h"
#include "core/text_file.h"
#include "shader/preprocess/choices.h"

/* A step is a token that a macro reads or produces. A long token counts as several. */
enum {
    PP_MAX_STATEMENT_TOKENS = 16000,
    PP_MAX_BRACKETS = 100,
    PP_MAX_TOKENS = 4000000,
    PP_MAX_STEPS = 4000000,
    PP_MAX_STEPS_PER_USE = 1000000,
    PP_MAX_OPEN_MACROS = 1000,
    PP_MAX_OPEN_ARGUMENTS = 200,
};

typedef enum pp_verdict {
    PP_OK,
    PP_STATEMENT_TOO_LARGE,
    PP_TOO_MANY_TOKENS,
    PP_TOO_MANY_STEPS,
    PP_MACROS_TOO_DEEP,
    PP_TOO_MANY_CHOICES,
    PP_BAD_DIRECTIVE, /* compilers continue after a bad directive, each in its own way */
    PP_OUT_OF_MEMORY,
} pp_verdict;

typedef enum pp_kind {
    PP_END,
    PP_NEWLINE,
    PP_WORD,
    PP_NUMBER,
    PP_SYMBOL,
    PP_PASTE,
    PP_EMPTY_ARGUMENT,
} pp_kind;

typedef struct pp_token {
    const char *text;
    uint32_t length;
    /* In a macro's body, the number of the parameter that it names, from 1; otherwise 0. */
    uint16_t parameter;
    uint8_t kind;
    bool is_final; /* it occurred inside its own macro, so C would never expand it */
} pp_token;

typedef ARRAY(pp_token) pp_tokens;

typedef struct pp_macro {
    const pp_token *body;
    size_t length, parameter_count;
    bool takes_arguments, is_open;
} pp_macro;

/* Holds tokens that are read before the rest of the text. */
typedef struct pp_frame {
    pp_tokens tokens;
    size_t next;
    pp_macro *macro; /* the macro that produced them; may be NULL */
    bool is_last;    /* reading stops at the end of this frame */
} pp_frame;

/* Holds the state of an #if whose #endif has not been reached. */
typedef enum pp_branch { PP_BRANCH_TAKEN, PP_BRANCH_NOT_YET_TAKEN, PP_BRANCH_FINISHED } pp_branch;

typedef struct pp_run {
    arena arena;
    pp_choices *choices;
    pp_verdict verdict; /* once it is not PP_OK, every reader returns PP_END */

    const char *at, *token_start;
    const char *use; /* the token or directive in the text that is being expanded */
    text_cursor cursor;
    bool is_mid_line;
    ARRAY(pp_branch) branches;

    map macros;
    ARRAY(pp_frame) frames;
    pp_token lookahead;
    size_t open_arguments;
    bool is_in_call, is_in_condition;
    size_t steps, steps_before_use;
} pp_run;

/* Holds the size of the statement so far. */
typedef struct pp_statement {
    size_t tokens, brackets;
} pp_statement;

void pp_run_free(pp_run *run);

/* Sets the run's verdict, unless it already has one. Returns false. */
bool pp_stop(pp_run *run, pp_verdict verdict);

/* These count toward the limits, and return whether the run may continue. */
bool pp_spend(pp_run *run, size_t steps);
bool pp_append(pp_run *run, pp_tokens *tokens, pp_token token);
bool pp_measure(pp_run *run, pp_statement *statement, pp_token token);

/* Marks the last token of the text as the location to which the following steps are charged. */
void pp_begin_use(pp_run *run);

/* Returns the position that pp_begin_use marked. */
text_cursor pp_locate_use(pp_run *run);

bool pp_is(pp_token token, const char *text);

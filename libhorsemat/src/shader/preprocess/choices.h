/* Enumerates the ways in which a text can be preprocessed. Drivers define different macros, and compilers
   disagree on some corner cases of the language. Each such question is a choice, and the text is preprocessed
   once for every combination of answers that it depends on. Start with a zeroed pp_choices. */
#pragma once

#include "core/host.h"

enum { PP_MAX_CHOICES = 64 };

/* Lists the questions on which compilers disagree. C's answer to each is "no". Other questions are identified
   by a hash. */
typedef enum pp_quirk {
    PP_QUIRK_COMMENT_ENDS_AT_BACKSLASH, /* glslang, without the 420pack extension */
    PP_QUIRK_NUMBER_ENDS_AT_LETTER,     /* glslang reads 2D as 2 and D */
    PP_QUIRK_NOTHING_IS_FINAL,          /* glslang expands a macro's own name once that macro has closed */
    PP_QUIRK_NO_STRINGS,                /* Mesa */
    PP_QUIRK_PRAGMA_HAS_NO_COMMENTS,    /* Mesa */
    PP_QUIRK_PASTES_EXPANDED,           /* Mesa expands an argument before it pastes it */
} pp_quirk;

typedef struct pp_choices {
    uint64_t questions[PP_MAX_CHOICES];
    uint64_t answers; /* a bit for each question */
    size_t count;
    bool is_full; /* there were more than PP_MAX_CHOICES questions */
} pp_choices;

/* Returns this run's answer to a question. */
bool pp_choose(pp_choices *choices, uint64_t question);

/* Moves on to the next combination. Returns false after the last. */
bool pp_choices_advance(pp_choices *choices);

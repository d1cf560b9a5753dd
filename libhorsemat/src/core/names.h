/* Looks up names, and finds the closest match to a misspelt one. Lists of names end with NULL. */
#pragma once

#include "core/buffer.h"

/* These convert and compare letter case in ASCII only, whatever the locale. */
char names_lower(char letter);
char names_upper(char letter);
bool names_equal_folded(const char *a, const char *b);

/* Returns the index of `name`, or -1. */
int names_find(const char *const *names, const char *name);

/* Appends `"a", "b" or "c"`. */
void names_list(const char *const *names, buffer *text);

/* Finds the closest match to a misspelt name. Set `written`, offer each candidate, and read `best`, which is
   NULL if none came close. */
typedef struct names_guess {
    const char *written;
    const char *best;
    size_t distance;
} names_guess;

/* Returns true if `candidate` is the best so far. */
bool names_guess_offer(names_guess *guess, const char *candidate);
const char *names_nearest(const char *const *names, const char *written);

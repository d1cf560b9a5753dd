#include "core/names.h"

#include <string.h>

enum { MAX_GUESSED_LENGTH = 127 };

char names_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

char names_upper(char letter) {
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

bool names_equal_folded(const char *a, const char *b) {
    while (*a && names_lower(*a) == names_lower(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

int names_find(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (*names[i] == *name && strcmp(names[i], name) == 0)
            return i;
    return -1;
}

void names_list(const char *const *names, buffer *text) {
    for (size_t i = 0; names[i]; i++) {
        if (i > 0)
            buffer_add(text, names[i + 1] ? ", " : " or ");
        buffer_format(text, "\"%s\"", names[i]);
    }
}

/* Returns the Damerau-Levenshtein distance between two strings, ignoring letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][MAX_GUESSED_LENGTH + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            char x = names_lower(a[i - 1]), y = names_lower(b[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (x != y));
            if (i > 1 && j > 1 && x == names_lower(b[j - 2]) && y == names_lower(a[i - 2]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

bool names_guess_offer(names_guess *guess, const char *candidate) {
    size_t written = strlen(guess->written), offered = strlen(candidate);
    size_t allowed = MIN((MAX(written, offered) + 1) / 3, 4);
    if (MAX(written, offered) > MAX_GUESSED_LENGTH || MAX(written, offered) - MIN(written, offered) > allowed)
        return false;
    size_t distance = edit_distance(guess->written, written, candidate, offered);
    if (distance > allowed || (guess->best && distance >= guess->distance))
        return false;
    guess->best = candidate;
    guess->distance = distance;
    return true;
}

const char *names_nearest(const char *const *names, const char *written) {
    names_guess guess = {.written = written};
    for (size_t i = 0; names[i]; i++)
        names_guess_offer(&guess, names[i]);
    return guess.best;
}

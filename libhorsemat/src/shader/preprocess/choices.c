#include "shader/preprocess/choices.h"

bool pp_choose(pp_choices *choices, uint64_t question) {
    for (size_t i = 0; i < choices->count; i++)
        if (choices->questions[i] == question)
            return choices->answers >> i & 1;
    if (choices->count < PP_MAX_CHOICES)
        choices->questions[choices->count++] = question;
    else
        choices->is_full = true;
    return false;
}

/* Searches depth first: the last "no" becomes "yes", and the questions after it are forgotten. */
bool pp_choices_advance(pp_choices *choices) {
    for (; choices->count > 0; choices->count--) {
        uint64_t last = (uint64_t)1 << (choices->count - 1);
        choices->answers ^= last;
        if (choices->answers & last)
            return true;
    }
    return false;
}

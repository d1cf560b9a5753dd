/* Decodes the strings and numbers of a JSON text, after json_scan has checked their syntax. */
#pragma once

#include "core/arena.h"

/* Returns the code unit of a \uXXXX escape, or -1 if `at` starts no such escape. */
long json_decode_unit(const char *at);

/* Returns the value of the text between a string's quotes, or NULL when memory runs out. */
char *json_decode_string(arena *arena, const char *start, const char *end);

/* Returns the double that is nearest to a number, as strtod does. */
double json_decode_number(const char *start, const char *end);

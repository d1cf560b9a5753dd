#include "core/json_decode.h"

#include "core/os.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

long json_decode_unit(const char *at) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u' || strspn(strncpy(digits, at + 2, 4), "0123456789abcdefABCDEF") < 4)
        return -1;
    return strtol(digits, NULL, 16);
}

/* Writes a code point as UTF-8, and returns the end of it. */
static char *put_utf8(char *out, long point) {
    static const int LEADS[] = {0, 0xC0, 0xE0, 0xF0};
    int continuations = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(LEADS[continuations] | point >> 6 * continuations);
    while (continuations-- > 0)
        *out++ = (char)(0x80 | (point >> 6 * continuations & 0x3F));
    return out;
}

/* Returns the code point of the escape at `*at`, and moves past it. */
static long take_escape(const char **at) {
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    const char *letter = strchr(LETTERS, (*at)[1]);
    if (letter) {
        *at += 2;
        return MEANINGS[letter - LETTERS];
    }
    long point = json_decode_unit(*at);
    *at += 6;
    if ((point & 0xFC00) == 0xD800) {
        point = 0x10000 + ((point & 0x3FF) << 10 | (json_decode_unit(*at) & 0x3FF));
        *at += 6;
    }
    return point;
}

char *json_decode_string(arena *arena, const char *start, const char *end) {
    char *string = arena_alloc(arena, (size_t)(end - start) + 1); /* decoding never lengthens a string */
    if (!string)
        return NULL;
    char *out = string;
    for (const char *at = start; at < end;) {
        if (*at == '\\')
            out = put_utf8(out, take_escape(&at));
        else
            *out++ = *at++;
    }
    return string;
}

/* With at most DBL_DIG digits and no exponent, the digits and the power of ten are both exact as doubles. One
   division then rounds correctly, and is many times faster than strtod. */
double json_decode_number(const char *start, const char *end) {
    const char *at = start + (*start == '-');
    if (FLT_EVAL_METHOD != 0 || end - at > DBL_DIG)
        return os_parse_number(start, NULL);
    double digits = 0, divisor = 1;
    for (bool is_fraction = false; at < end; at++) {
        if (*at == 'e' || *at == 'E')
            return os_parse_number(start, NULL);
        if (*at == '.') {
            is_fraction = true;
            continue;
        }
        digits = 10 * digits + (*at - '0');
        if (is_fraction)
            divisor *= 10;
    }
    return *start == '-' ? -digits / divisor : digits / divisor;
}

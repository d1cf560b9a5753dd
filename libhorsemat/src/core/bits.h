/* Counts bits, with the instructions that compilers have for it. */
#pragma once

#include <stdint.h>

static inline unsigned bits_count(uint64_t bits) {
    return (unsigned)__builtin_popcountll(bits);
}

/* Returns the position of the lowest bit that is set. There must be one. */
static inline unsigned bits_lowest(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

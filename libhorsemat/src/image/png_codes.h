/* Builds the Huffman codes of a deflate block (RFC 1951, section 3.2.2). */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PNG_MAX_SYMBOLS = 286, PNG_LENGTH_SYMBOLS = 19 };

/* The order in which a block's header stores the code lengths of the code-length alphabet (section 3.2.7). */
extern const uint8_t PNG_LENGTH_ORDER[PNG_LENGTH_SYMBOLS];

typedef struct png_code {
    uint16_t bits;   /* reversed, so that the first bit to write is the lowest */
    uint16_t length; /* 0 for a symbol that is not used */
} png_code;

/* Reverses a code of up to 16 bits, since deflate stores its first bit lowest. */
static inline uint32_t png_reverse_bits(uint32_t code, unsigned length) {
    code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
    code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
    code = (code & 0x0F0F) << 4 | (code >> 4 & 0x0F0F);
    return ((code & 0xFF) << 8 | code >> 8) >> (16 - length);
}

/* Makes a complete code, of at most `max_length` bits, for symbols that occur `counts` times. */
void png_build_codes(const uint32_t *counts, size_t symbol_count, unsigned max_length, png_code *codes);

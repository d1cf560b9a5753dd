/* Builds the Huffman codes of a deflate block (RFC 1951, section 3.2.2). */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PNG_MAX_SYMBOLS = 286 };

typedef struct png_code {
    uint16_t bits;   /* with the first to be written lowest */
    uint16_t length; /* 0 for a symbol that is not used */
} png_code;

/* Makes a complete code, of at most `max_length` bits, for symbols that occur `counts` times. */
void png_build_codes(const uint32_t *counts, size_t symbol_count, unsigned max_length, png_code *codes);

/* Builds the look-up tables that decode a deflate block's Huffman codes (RFC 1951, section 3.2). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PNG_LITERAL_WINDOW = 12, /* the number of bits that index a table of literals and lengths */
    PNG_OTHER_WINDOW = 8,    /* the number of bits that index any other table */
    PNG_MAX_CODE_BITS = 15,
    PNG_TABLE_SYMBOLS = 288,
};

/* A table entry. Bits 0 to 5 are the number of input bits that it consumes, and bits 6 and 7 the number of
   its literals. The literals are in the upper 16 bits, with the first one lowest. An entry without literals
   has its code's length and the flags below in bits 8 to 15, and the base value for its extra bits in the
   upper 16. */
typedef uint32_t png_entry;

enum {
    PNG_ENTRY_BITS = 0x3F,
    PNG_ENTRY_LITERAL = 0x40, /* a literal count of one */
    PNG_ENTRY_LITERALS = 0xC0,
    PNG_ENTRY_END = 0x4000,     /* the end-of-block code */
    PNG_ENTRY_UNKNOWN = 0x8000, /* the code is longer than the window, or invalid */
};

typedef enum png_alphabet { PNG_LITERALS_AND_LENGTHS, PNG_DISTANCES, PNG_CODE_LENGTHS } png_alphabet;

typedef struct png_table {
    png_entry entries[1 << PNG_LITERAL_WINDOW]; /* indexed by the next bits of the input */
    png_entry sorted[PNG_TABLE_SYMBOLS];    /* the entry of each single symbol, in the order of their codes */
    uint32_t limits[PNG_MAX_CODE_BITS + 1]; /* by length: the lowest 16-bit value above all its codes */
    int32_t firsts[PNG_MAX_CODE_BITS + 1];  /* by length: the offset from a code to its index in `sorted` */
} png_table;

/* Builds a table from each symbol's code length. Returns false if they make no valid code. */
bool png_table_build(png_table *table, png_alphabet alphabet, const uint8_t *lengths, size_t count);

/* Finds the entry of a code of any length, at the low end of `bits`. */
png_entry png_table_search(const png_table *table, uint64_t bits);

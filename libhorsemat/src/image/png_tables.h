/* Builds the look-up tables that decode a deflate block's Huffman codes (RFC 1951, section 3.2). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PNG_LITERAL_WINDOW = 12, /* the bits that index a table of literals and lengths */
    PNG_OTHER_WINDOW = 8,    /* and any other table */
    PNG_MAX_CODE_BITS = 15,
    PNG_TABLE_SYMBOLS = 288,
};

/* An entry's lowest 6 bits are the bits that it consumes, and the next 2 count its literals. Those are in its
   upper half, with the first lowest. An entry without literals has its code's length in its second byte,
   beside these flags, and a base for its extra bits in its upper half. */
typedef uint32_t png_entry;

enum {
    PNG_ENTRY_BITS = 0x3F,
    PNG_ENTRY_LITERAL = 0x40, /* a count of one */
    PNG_ENTRY_LITERALS = 0xC0,
    PNG_ENTRY_END = 0x4000,     /* of the block */
    PNG_ENTRY_UNKNOWN = 0x8000, /* the code is longer than the window, or invalid */
};

typedef enum png_alphabet { PNG_LITERALS_AND_LENGTHS, PNG_DISTANCES, PNG_CODE_LENGTHS } png_alphabet;

typedef struct png_table {
    png_entry entries[1 << PNG_LITERAL_WINDOW]; /* by the next bits, with the first lowest */
    png_entry sorted[PNG_TABLE_SYMBOLS];        /* each symbol's own, in the order of their codes */
    uint32_t limits[PNG_MAX_CODE_BITS + 1];     /* by length: the first 16 bits that are no code of it */
    int32_t firsts[PNG_MAX_CODE_BITS + 1]; /* by length: what to add to a code for its place in `sorted` */
} png_table;

/* Builds a table from each symbol's code length. Returns false if they make no valid code. */
bool png_table_build(png_table *table, png_alphabet alphabet, const uint8_t *lengths, size_t count);

/* Finds the entry of a code of any length, at the low end of `bits`. */
png_entry png_table_search(const png_table *table, uint64_t bits);

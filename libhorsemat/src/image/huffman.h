/* Builds lookup tables for JPEG's Huffman codes (ITU-T T.81, annexes C and F). One lookup decodes several
   codes.

   A window is the next HUFFMAN_WINDOW bits of the input. A code's number is the coefficient value that
   follows it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    HUFFMAN_WINDOW = 11, /* the number of bits that index a table */
    HUFFMAN_ENTRIES = 1 << HUFFMAN_WINDOW,
    HUFFMAN_ENTRY_BITS = 18, /* the most bits that one entry consumes */
    HUFFMAN_CODE_BITS = 31,  /* the most bits of one code with its number */
    HUFFMAN_NUMBERS = 4,     /* the number of decoded coefficients that an entry holds */
    HUFFMAN_MISS = 255,      /* an advance that is too large for any block, which forces the slow path */
};

/* Has one entry for each window, which describes the codes that the window starts with. The last code's
   number may extend past the window, so it is computed as the low 16 bits of (the next 64 bits >> shift) +
   offset. Each field is a separate array, so that the fields on the critical path stay in the cache. */
typedef struct huffman_table {
    uint8_t advances[HUFFMAN_ENTRIES]; /* the coefficients to advance by; HUFFMAN_MISS if no code fits */
    uint8_t ends[HUFFMAN_ENTRIES];     /* the block's `end_mask` if the last code ends it, or else 0 */
    uint8_t bits[HUFFMAN_ENTRIES], shifts[HUFFMAN_ENTRIES];
    uint16_t offsets[HUFFMAN_ENTRIES];
    int16_t numbers[HUFFMAN_ENTRIES][HUFFMAN_NUMBERS]; /* the coefficients before the last, and then zeros */

    /* The rest is for decoding one code at a time. */
    uint8_t lengths[HUFFMAN_ENTRIES]; /* the first code's length; HUFFMAN_WINDOW + 1 if it is longer */
    uint32_t limits[17]; /* by length: the lowest 16-bit value that is above all codes of that length */
    int32_t firsts[17];  /* by length: the offset from a code to its index in `symbols` */
    uint8_t symbols[256];
    bool is_dc;
} huffman_table;

/* The DC and AC tables of one component. An entry of `dc` also decodes the AC codes that follow the DC
   code. */
typedef struct huffman_tables {
    huffman_table dc, ac;
} huffman_tables;

/* Points to the contents of a DHT segment. */
typedef struct huffman_spec {
    const uint8_t *counts;  /* 17 entries: the number of codes of each length, from index 1 */
    const uint8_t *symbols; /* 256 entries */
} huffman_spec;

/* Holds one code and the number that follows it. */
typedef struct huffman_code {
    uint8_t length;  /* the code's length; 0 if the code is invalid */
    uint8_t bits;    /* the length of the code and its number together */
    uint8_t advance; /* the run of zero coefficients, plus one for the number */
    bool is_end;     /* it is the end-of-block code */
    int32_t number;
} huffman_code;

/* Builds the tables. With `dc_only`, an entry skips as many codes as it can, has no `numbers`, and computes
   the number of its first code. Returns false if the codes are invalid. */
bool huffman_build(huffman_tables *tables, huffman_spec dc, huffman_spec ac, uint8_t end_mask, bool dc_only);

/* Decodes a code of any length from the next 32 bits. */
huffman_code huffman_decode(const huffman_table *table, uint32_t bits);

/* Builds look-up tables for JPEG's Huffman codes (ITU-T T.81, annexes C and F), which decode several codes at
   once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    HUFFMAN_WINDOW = 11, /* the bits that index a table */
    HUFFMAN_ENTRIES = 1 << HUFFMAN_WINDOW,
    HUFFMAN_ENTRY_BITS = 18, /* the most that an entry consumes */
    HUFFMAN_CODE_BITS = 31,  /* the most of one code and its number */
    HUFFMAN_NUMBERS = 4,     /* the coefficients that an entry holds ready */
    HUFFMAN_MISS = 255,      /* an advance that no block has room for */
};

/* Has an entry for each window, which stands for the codes that the window starts with. The last one's number
   may run past the window, so it is worked out: it is the low 16 bits of (the next 64 bits >> shift) +
   offset. Each field is an array of its own, so that those which the next look-up waits for stay in the
   cache. */
typedef struct huffman_table {
    uint8_t advances[HUFFMAN_ENTRIES]; /* through the block's coefficients; HUFFMAN_MISS if no code fits */
    uint8_t ends[HUFFMAN_ENTRIES];     /* the block's `end_mask` if the last code ends it, or else 0 */
    uint8_t bits[HUFFMAN_ENTRIES], shifts[HUFFMAN_ENTRIES];
    uint16_t offsets[HUFFMAN_ENTRIES];
    int16_t numbers[HUFFMAN_ENTRIES][HUFFMAN_NUMBERS]; /* the coefficients before the last, and then zeros */

    /* These decode one code at a time. */
    uint8_t lengths[HUFFMAN_ENTRIES]; /* of the first code; HUFFMAN_WINDOW + 1 for any that is longer */
    uint32_t limits[17];              /* by length: the first 16 bits that are no code of it */
    int32_t firsts[17];               /* by length: what to add to a code for its place in `symbols` */
    uint8_t symbols[256];
    bool is_dc;
} huffman_table;

/* Holds the tables of one kind of block. An entry of `dc` goes on with the AC codes that follow. */
typedef struct huffman_tables {
    huffman_table dc, ac;
} huffman_tables;

/* Points to the contents of a DHT segment. */
typedef struct huffman_spec {
    const uint8_t *counts;  /* 17, by code length from 1 */
    const uint8_t *symbols; /* 256 */
} huffman_spec;

/* Holds one code and the number that follows it. */
typedef struct huffman_code {
    uint8_t length;  /* of the code alone; 0 if there is no such code */
    uint8_t bits;    /* of both */
    uint8_t advance; /* through the block's coefficients, of which the number is the last */
    bool is_end;     /* of the block */
    int32_t number;
} huffman_code;

/* Builds the tables. With `dc_only`, an entry skips as many codes as it can, has no `numbers`, and works out
   the number of its first code. Returns false if the codes are invalid. */
bool huffman_build(huffman_tables *tables, huffman_spec dc, huffman_spec ac, uint8_t end_mask, bool dc_only);

/* Decodes a code of any length from the next 32 bits. */
huffman_code huffman_decode(const huffman_table *table, uint32_t bits);

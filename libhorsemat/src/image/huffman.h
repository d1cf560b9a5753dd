/* Builds look-up tables for JPEG's Huffman codes (ITU-T T.81, annexes C and F), which decode several codes at
   once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    HUFFMAN_WINDOW = 11,     /* the bits that index a table */
    HUFFMAN_ENTRY_BITS = 18, /* the most that an entry consumes */
    HUFFMAN_CODE_BITS = 31,  /* the most of one code and its number */
    HUFFMAN_NUMBERS = 4,     /* the coefficients that an entry holds ready */
    HUFFMAN_END = 1024,      /* the advance of the code that ends a block: further than the next can be */
    HUFFMAN_MISS = 255,      /* a coefficient that no block has room for */
};

/* Stands for the codes that a window starts with. The last one's number may run past the window, so it is
   worked out: it is the low 16 bits of (the next 64 bits >> shift) + offset. */
typedef struct huffman_entry {
    _Alignas(8) int16_t numbers[HUFFMAN_NUMBERS]; /* the coefficients before the last, and then zeros */
    uint16_t offset;
    uint8_t shift, bits; /* these add up to 64 */
    uint16_t advance;    /* through the block's coefficients; HUFFMAN_END if the block ends */
    uint8_t last;        /* the last code's coefficient, from 0; HUFFMAN_MISS if no code fits */
} huffman_entry;

typedef struct huffman {
    huffman_entry entries[1 << HUFFMAN_WINDOW];
    uint32_t limits[17]; /* by length: the first 16 bits that are no code of it */
    int32_t offsets[17];
    uint8_t symbols[256];
    bool is_dc;
} huffman;

/* Holds one code and the number that follows it. */
typedef struct huffman_code {
    uint8_t length; /* of the code alone; 0 if there is no such code */
    uint8_t bits;   /* of both */
    uint16_t advance;
    int16_t number;
} huffman_code;

/* Builds `table` from `counts`, which is indexed by code length from 1. Returns false if the codes
   are invalid. */
bool huffman_build(huffman *table, const uint8_t counts[17], const uint8_t symbols[256], bool is_dc);

/* Decodes a code of any length from the next 32 bits. */
huffman_code huffman_search(const huffman *table, uint32_t bits);

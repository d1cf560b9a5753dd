/* Decodes JPEG's Huffman codes (ITU-T T.81, annexes C and F), with a way to step over several at once. */
#pragma once

#include "core/cpu.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { HUFFMAN_WINDOW = 12, HUFFMAN_END = 128 };

/* Holds one code and the number that follows it. */
typedef struct huffman_code {
    uint8_t bits;    /* of both; 0 if there is no such code */
    uint8_t advance; /* through the block's coefficients; HUFFMAN_END where the rest are zero */
    int16_t number;
} huffman_code;

/* Says how to skip all the codes that one window holds. HUFFMAN_END is added to `advance` if the last ends
   the block. */
typedef struct huffman_skip {
    uint8_t bits, advance;
} huffman_skip;

typedef struct huffman {
    huffman_code codes[1 << HUFFMAN_WINDOW]; /* of those that a window holds whole */
    huffman_skip skips[1 << HUFFMAN_WINDOW];
    uint32_t limits[17]; /* by length: the first 16 bits that are no code of it */
    int32_t offsets[17];
    uint8_t symbols[256];
} huffman;

/* Builds the tables from `counts`, which is indexed by code length from 1. Returns false if the codes do not
   fit. */
bool huffman_build(huffman *table, const uint8_t counts[17], const uint8_t symbols[256], bool with_skips);

/* Decodes a code of any length from the next 32 bits. */
huffman_code huffman_search(const huffman *table, uint32_t window);

/* Reads bits from data whose byte stuffing has been removed. It reads up to 16 bytes ahead. */
typedef struct bit_reader {
    const uint8_t *next;
    uint64_t bits; /* from the top */
    unsigned count;
} bit_reader;

/* Refills the reader to at least 56 bits, without a branch. */
static ALWAYS_INLINE void bits_refill(bit_reader *reader) {
    uint64_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->bits |= __builtin_bswap64(word) >> reader->count;
    reader->next += (63 - reader->count) >> 3;
    reader->count |= 56;
}

static ALWAYS_INLINE void bits_drop(bit_reader *reader, unsigned count) {
    reader->bits <<= count;
    reader->count -= count;
}

/* Decodes and consumes one code. The reader must hold at least 32 bits. */
static ALWAYS_INLINE huffman_code huffman_take(const huffman *table, bit_reader *reader) {
    huffman_code code = table->codes[reader->bits >> (64 - HUFFMAN_WINDOW)];
    if (__builtin_expect(!code.bits, 0))
        code = huffman_search(table, (uint32_t)(reader->bits >> 32));
    bits_drop(reader, code.bits);
    return code;
}

#include "image/png_codes.h"

#include <stdlib.h>

enum { SYMBOL_BITS = 9, SYMBOL_MASK = (1 << SYMBOL_BITS) - 1 };

const uint8_t PNG_LENGTH_ORDER[PNG_LENGTH_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                      11, 4,  12, 3, 13, 2, 14, 1, 15};

static int compare_leaves(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Sets each leaf's code length to its depth in a Huffman tree, and returns the greatest depth. Each leaf
   packs a count above a symbol, and the leaves are sorted. Counts below `least` are raised to it. */
static unsigned set_lengths(const uint64_t *leaves, size_t count, uint64_t least, png_code *codes) {
    uint64_t weights[2 * PNG_MAX_SYMBOLS] = {0};
    size_t parents[2 * PNG_MAX_SYMBOLS] = {0};
    uint16_t depths[2 * PNG_MAX_SYMBOLS] = {0};
    for (size_t i = 0; i < count; i++)
        weights[i] = leaves[i] >> SYMBOL_BITS > least ? leaves[i] >> SYMBOL_BITS : least;
    /* Branches are made in order of weight, so the lightest node is the next leaf or the next branch. */
    const size_t root = 2 * count - 2;
    for (size_t leaf = 0, branch = count, made = count; made <= root; made++) {
        for (int child = 0; child < 2; child++) {
            size_t lightest =
                leaf < count && (branch == made || weights[leaf] <= weights[branch]) ? leaf++ : branch++;
            weights[made] += weights[lightest];
            parents[lightest] = made;
        }
    }
    for (size_t node = root; node-- > 0;)
        depths[node] = (uint16_t)(depths[parents[node]] + 1);
    for (size_t i = 0; i < count; i++)
        codes[leaves[i] & SYMBOL_MASK].length = depths[i];
    return depths[0];
}

/* Assigns canonical Huffman codes: in order of length, and then of symbol. */
static void set_bits(png_code *codes, size_t symbol_count, unsigned max_length) {
    unsigned counts[16] = {0}, next[16] = {0};
    for (size_t i = 0; i < symbol_count; i++)
        counts[codes[i].length]++;
    for (unsigned length = 1; length < max_length; length++)
        next[length + 1] = 2 * (next[length] + counts[length]);
    for (size_t i = 0; i < symbol_count; i++)
        if (codes[i].length)
            codes[i].bits = (uint16_t)png_reverse_bits(next[codes[i].length]++, codes[i].length);
}

void png_build_codes(const uint32_t *counts, size_t symbol_count, unsigned max_length, png_code *codes) {
    uint64_t leaves[PNG_MAX_SYMBOLS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < symbol_count; i++) {
        codes[i] = (png_code){0};
        if (counts[i] || i < 2) /* a complete code has at least two symbols */
            leaves[count++] = (uint64_t)counts[i] << SYMBOL_BITS | i;
    }
    qsort(leaves, count, sizeof *leaves, compare_leaves);
    uint64_t least = 1;
    while (set_lengths(leaves, count, least, codes) > max_length)
        least *= 2;
    set_bits(codes, symbol_count, max_length);
}

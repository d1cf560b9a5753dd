#include "image/huffman.h"

enum { WINDOWS = 1 << HUFFMAN_WINDOW, ZERO_RUN = 0xF0 };

static unsigned length_of(const huffman *table, uint32_t window) {
    unsigned length = 1;
    while (length <= 16 && window >> 16 >= table->limits[length])
        length++;
    return length;
}

huffman_code huffman_search(const huffman *table, uint32_t window) {
    unsigned length = length_of(table, window);
    if (length > 16)
        return (huffman_code){.advance =
                                  64}; /* this runs past the end of any block, and differs from HUFFMAN_END */
    unsigned symbol = table->symbols[(int32_t)(window >> (32 - length)) + table->offsets[length]];
    unsigned size = symbol & 15, advance = size || symbol == ZERO_RUN ? (symbol >> 4) + 1 : HUFFMAN_END;
    int32_t all = (1 << size) - 1, given = (int32_t)(window >> (32 - length - size)) & all;
    return (huffman_code){(uint8_t)(length + size), (uint8_t)advance,
                          (int16_t)(given > all / 2 ? given : given - all)};
}

/* Works out how far the codes in one window advance. The last code's number may reach past the window, since
   it is not read. */
static huffman_skip skip_for(const huffman *table, uint32_t window) {
    unsigned bits = 0, advance = 0;
    while (advance < 64 && bits < HUFFMAN_WINDOW &&
           bits + length_of(table, window << bits) <= HUFFMAN_WINDOW) {
        huffman_code code = huffman_search(table, window << bits);
        bits += code.bits;
        advance += code.advance;
    }
    return (huffman_skip){(uint8_t)bits, (uint8_t)(bits ? advance : HUFFMAN_END - 1)};
}

bool huffman_build(huffman *table, const uint8_t counts[17], const uint8_t symbols[256], bool with_skips) {
    uint32_t code = 0, total = 0;
    for (unsigned length = 1; length <= 16; length++, code *= 2) {
        table->offsets[length] = (int32_t)total - (int32_t)code;
        code += counts[length];
        total += counts[length];
        table->limits[length] = code << (16 - length);
        if (code > 1U << length || total > 256)
            return false;
    }
    memcpy(table->symbols, symbols, sizeof table->symbols);
    for (uint32_t i = 0; i < WINDOWS; i++) {
        huffman_code found = huffman_search(table, i << (32 - HUFFMAN_WINDOW));
        table->codes[i] = found.bits <= HUFFMAN_WINDOW ? found : (huffman_code){0};
        if (with_skips)
            table->skips[i] = skip_for(table, i << (32 - HUFFMAN_WINDOW));
    }
    return true;
}

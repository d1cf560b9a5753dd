#include "image/huffman.h"

#include <string.h>

enum { WINDOWS = 1 << HUFFMAN_WINDOW, ZERO_RUN = 0xF0, MAX_DC_SYMBOL = 15 };

static huffman_code decode(const huffman *table, uint32_t bits, unsigned length) {
    unsigned symbol = table->symbols[(int32_t)(bits >> (32 - length)) + table->offsets[length]];
    unsigned size = symbol & 15;
    bool is_end = !table->is_dc && !size && symbol != ZERO_RUN;
    int32_t all = (1 << size) - 1, given = (int32_t)(bits >> (32 - length - size)) & all;
    return (huffman_code){(uint8_t)length, (uint8_t)(length + size),
                          (uint16_t)(is_end ? HUFFMAN_END : (symbol >> 4) + 1),
                          (int16_t)(given > all / 2 ? given : given - all)};
}

huffman_code huffman_search(const huffman *table, uint32_t bits) {
    unsigned length = 1;
    for (unsigned i = 1; i <= 16; i++)
        length += bits >> 16 >= table->limits[i];
    return length > 16 ? (huffman_code){0} : decode(table, bits, length);
}

/* Works out one entry from `firsts`, the first code of every window. Their numbers are read as if zeros came
   after the window. */
static huffman_entry make_entry(const huffman_code *firsts, uint32_t window, bool is_dc) {
    huffman_entry entry = {.last = HUFFMAN_MISS};
    int16_t number = 0;
    while (entry.advance <= HUFFMAN_NUMBERS && !(is_dc && entry.bits)) {
        const huffman_code code = firsts[(window << entry.bits) % WINDOWS];
        const unsigned needed = code.length + (code.bits > code.length); /* a number starts with its sign */
        if (!code.length || entry.bits + needed > HUFFMAN_WINDOW ||
            entry.bits + code.bits > HUFFMAN_ENTRY_BITS)
            break;
        if (entry.bits)
            entry.numbers[entry.last] = number;
        const bool is_end = code.advance == HUFFMAN_END;
        number = code.number;
        entry.bits += code.bits;
        entry.last = (uint8_t)(is_end ? entry.advance : entry.advance + code.advance - 1);
        entry.advance = (uint16_t)(is_end ? HUFFMAN_END : entry.last + 1);
    }
    entry.shift = (uint8_t)(64 - entry.bits);
    entry.offset = (uint16_t)(number - (window << entry.bits >> HUFFMAN_WINDOW));
    return entry;
}

static void build_entries(huffman *table) {
    huffman_code firsts[WINDOWS] = {{0}};
    for (uint32_t length = 1, window = 0; length <= HUFFMAN_WINDOW; length++)
        for (; window < table->limits[length] >> (16 - HUFFMAN_WINDOW); window++)
            firsts[window] = decode(table, window << (32 - HUFFMAN_WINDOW), length);
    for (uint32_t window = 0; window < WINDOWS; window++)
        table->entries[window] = make_entry(firsts, window, table->is_dc);
}

bool huffman_build(huffman *table, const uint8_t counts[17], const uint8_t symbols[256], bool is_dc) {
    uint32_t code = 0, total = 0;
    for (unsigned length = 1; length <= 16; length++, code *= 2) {
        table->offsets[length] = (int32_t)total - (int32_t)code;
        code += counts[length];
        total += counts[length];
        table->limits[length] = code << (16 - length);
        if (code >= 1U << length || total > 256) /* no code may be all ones */
            return false;
    }
    for (uint32_t i = 0; is_dc && i < total; i++)
        if (symbols[i] > MAX_DC_SYMBOL)
            return false;
    memcpy(table->symbols, symbols, sizeof table->symbols);
    table->is_dc = is_dc;
    build_entries(table);
    return true;
}

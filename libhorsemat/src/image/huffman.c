#include "image/huffman.h"

#include <string.h>

enum { ZERO_RUN = 0xF0, MAX_DC_SYMBOL = 15, MAX_LENGTH = 16, LAST_COEFFICIENT = 63 };

static inline huffman_code decode_at_length(const huffman_table *table, uint32_t bits, unsigned length) {
    const unsigned symbol = table->symbols[(int32_t)(bits >> (32 - length)) + table->firsts[length]];
    const unsigned size = symbol & 15;
    const bool is_end = !table->is_dc & !size & (symbol != ZERO_RUN);
    const int32_t all = (1 << size) - 1, given = (int32_t)(bits >> (32 - length - size)) & all;
    return (huffman_code){(uint8_t)length, (uint8_t)(length + size), (uint8_t)((symbol >> 4) + 1), is_end,
                          given - (all & -(given <= all / 2))};
}

huffman_code huffman_decode(const huffman_table *table, uint32_t bits) {
    unsigned length = table->lengths[bits >> (32 - HUFFMAN_WINDOW)];
    for (unsigned i = HUFFMAN_WINDOW + 1; i <= MAX_LENGTH; i++)
        length += bits >> 16 >= table->limits[i];
    return length > MAX_LENGTH ? (huffman_code){0} : decode_at_length(table, bits, length);
}

/* Fills in the fields that huffman_decode reads. Returns false if the codes are invalid. */
static bool read_spec(huffman_table *table, huffman_spec spec, bool is_dc) {
    uint32_t code = 0, total = 0;
    for (unsigned length = 1; length <= MAX_LENGTH; length++, code *= 2) {
        table->firsts[length] = (int32_t)total - (int32_t)code;
        code += spec.counts[length];
        total += spec.counts[length];
        table->limits[length] = code << (MAX_LENGTH - length);
        if (code >= 1U << length || total > 256) /* JPEG forbids a code of all ones */
            return false;
    }
    for (uint32_t i = 0; is_dc && i < total; i++)
        if (spec.symbols[i] > MAX_DC_SYMBOL)
            return false;
    memset(table->lengths, HUFFMAN_WINDOW + 1, sizeof table->lengths);
    for (int length = HUFFMAN_WINDOW; length > 0; length--)
        memset(table->lengths, length, table->limits[length] >> (MAX_LENGTH - HUFFMAN_WINDOW));
    memcpy(table->symbols, spec.symbols, sizeof table->symbols);
    table->is_dc = is_dc;
    return true;
}

/* Decodes the first code of every window. Its value is read as if the window were followed by zeros. */
static void decode_windows(const huffman_table *table, huffman_code codes[HUFFMAN_ENTRIES]) {
    for (uint32_t window = 0; window < HUFFMAN_ENTRIES;) {
        const unsigned length = table->lengths[window];
        huffman_code code = {0};
        if (length <= HUFFMAN_WINDOW)
            code = decode_at_length(table, window << (32 - HUFFMAN_WINDOW), length);
        const bool is_whole = code.length && code.bits < HUFFMAN_WINDOW;
        for (uint32_t same = is_whole ? 1U << (HUFFMAN_WINDOW - code.bits) : 1; same > 0; same--)
            codes[window++] = code;
    }
}

/* Returns whether a code fits in an entry that already has `bits` bits. If its value is needed, the value's
   sign bit must be inside the window too. */
static inline bool fits(huffman_code code, unsigned bits, bool is_wanted) {
    return code.length && bits + code.length + (is_wanted && code.bits > code.length) <= HUFFMAN_WINDOW &&
           bits + code.bits <= HUFFMAN_ENTRY_BITS;
}

/* Builds the entry of a window that starts with `code`. `ac` has the first AC code of every window. */
static inline void build_entry(huffman_table *table, uint32_t window, huffman_code code,
                               const huffman_code *ac, uint8_t end_mask, bool dc_only) {
    unsigned bits = code.bits,
             advance = fits(code, 0, table->is_dc || !dc_only) ? code.advance : HUFFMAN_MISS;
    unsigned number_end = bits;
    int32_t number = code.number;
    memset(table->numbers[window], 0, sizeof table->numbers[window]);
    while (!code.is_end && advance <= (dc_only ? LAST_COEFFICIENT : HUFFMAN_NUMBERS) &&
           fits(ac[(window << bits) % HUFFMAN_ENTRIES], bits, !dc_only)) {
        code = ac[(window << bits) % HUFFMAN_ENTRIES];
        bits += code.bits;
        if (!dc_only) {
            table->numbers[window][advance - 1] = (int16_t)number;
            number = code.number;
            number_end = bits;
        }
        advance += code.advance;
    }
    table->advances[window] = (uint8_t)advance;
    table->ends[window] = code.is_end ? end_mask : 0;
    table->bits[window] = (uint8_t)bits;
    table->shifts[window] = (uint8_t)(64 - number_end);
    table->offsets[window] = (uint16_t)((uint32_t)number - (window << number_end >> HUFFMAN_WINDOW));
}

bool huffman_build(huffman_tables *tables, huffman_spec dc, huffman_spec ac, uint8_t end_mask, bool dc_only) {
    if (!read_spec(&tables->dc, dc, true) || !read_spec(&tables->ac, ac, false))
        return false;
    huffman_code dc_codes[HUFFMAN_ENTRIES], ac_codes[HUFFMAN_ENTRIES];
    decode_windows(&tables->dc, dc_codes);
    decode_windows(&tables->ac, ac_codes);
    for (uint32_t window = 0; window < HUFFMAN_ENTRIES; window++)
        build_entry(&tables->dc, window, dc_codes[window], ac_codes, end_mask, dc_only);
    for (uint32_t window = 0; window < HUFFMAN_ENTRIES; window++)
        build_entry(&tables->ac, window, ac_codes[window], ac_codes, end_mask, dc_only);
    return true;
}

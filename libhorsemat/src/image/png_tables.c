#include "image/png_tables.h"

#include "image/png_codes.h"

#include <string.h>

enum { END_OF_BLOCK = 256, LONGEST_MATCH = 285, DISTANCE_SYMBOLS = 30 };

/* Holds the literals whose codes fit the window, in order of length. */
typedef struct literals {
    png_entry entries[END_OF_BLOCK];
    uint32_t codes[END_OF_BLOCK];        /* with the first bit lowest */
    size_t ends[PNG_LITERAL_WINDOW + 1]; /* by length */
} literals;

static png_entry number_entry(unsigned length, unsigned base, unsigned extra_bits) {
    return base << 16 | length << 8 | (length + extra_bits);
}

/* Builds the entry of a length or a distance, for an alphabet that has 2^`precision` symbols for each number
   of extra bits (section 3.2.5). */
static png_entry range_entry(unsigned length, unsigned index, unsigned precision, unsigned least) {
    const unsigned extra_bits = index >> precision ? (index >> precision) - 1 : 0;
    return number_entry(length, least + ((index - (extra_bits << precision)) << extra_bits), extra_bits);
}

static png_entry symbol_entry(png_alphabet alphabet, unsigned symbol, unsigned length) {
    if (alphabet == PNG_CODE_LENGTHS)
        return number_entry(length, symbol, 0);
    if (alphabet == PNG_DISTANCES)
        return symbol < DISTANCE_SYMBOLS ? range_entry(length, symbol, 1, 1) : PNG_ENTRY_UNKNOWN;
    if (symbol < END_OF_BLOCK)
        return symbol << 16 | PNG_ENTRY_LITERAL | length;
    if (symbol == END_OF_BLOCK)
        return PNG_ENTRY_END | length;
    if (symbol < LONGEST_MATCH)
        return range_entry(length, symbol - END_OF_BLOCK - 1, 2, 3);
    return symbol == LONGEST_MATCH ? number_entry(length, 258, 0) : PNG_ENTRY_UNKNOWN;
}

/* Fills in every field except `entries`. Returns false unless the code is complete, has a single one-bit
   code, or is empty. */
static bool sort_symbols(png_table *table, png_alphabet alphabet, const uint8_t *lengths, size_t count) {
    uint32_t counts[PNG_MAX_CODE_BITS + 1] = {0}, places[PNG_MAX_CODE_BITS + 1] = {0}, total = 0, code = 0;
    for (size_t i = 0; i < count; i++)
        counts[lengths[i]]++;
    for (unsigned length = 1; length <= PNG_MAX_CODE_BITS; length++, code *= 2) {
        places[length] = total;
        table->firsts[length] = (int32_t)total - (int32_t)code;
        total += counts[length];
        code += counts[length];
        table->limits[length] = code << (16 - length);
    }
    for (unsigned i = 0; i < count; i++)
        if (lengths[i])
            table->sorted[places[lengths[i]]++] = symbol_entry(alphabet, i, lengths[i]);
    return code == 1U << 16 || (total <= 1 && total == counts[1]);
}

/* Adds an entry for each pair of literals whose codes have exactly `bits` bits together. */
static void add_pairs(png_table *table, const literals *known, unsigned bits) {
    for (unsigned length = 1; length < bits; length++) {
        const size_t second_start = known->ends[bits - length - 1], second_end = known->ends[bits - length];
        for (size_t i = known->ends[length - 1]; second_start < second_end && i < known->ends[length]; i++) {
            png_entry *entries = table->entries + known->codes[i];
            const png_entry first = (known->entries[i] & 0xFF0000) | 2 * PNG_ENTRY_LITERAL | bits;
            for (size_t second = second_start; second < second_end; second++)
                entries[known->codes[second] << length] = first | known->entries[second] >> 16 << 24;
        }
    }
}

/* The table grows one bit at a time: it is doubled, and then receives the entries that need that many
   bits. */
bool png_table_build(png_table *table, png_alphabet alphabet, const uint8_t *lengths, size_t count) {
    if (!sort_symbols(table, alphabet, lengths, count))
        return false;
    const unsigned window = alphabet == PNG_LITERALS_AND_LENGTHS ? PNG_LITERAL_WINDOW : PNG_OTHER_WINDOW;
    const png_entry *next = table->sorted;
    literals known;
    size_t literal_count = known.ends[0] = 0;
    table->entries[0] = PNG_ENTRY_UNKNOWN;
    for (unsigned bits = 1, code = 0; bits <= window; bits++, code *= 2) {
        memcpy(table->entries + (1U << (bits - 1)), table->entries, sizeof(png_entry) << (bits - 1));
        for (; code < table->limits[bits] >> (16 - bits); code++, next++) {
            const uint32_t reversed = png_reverse_bits(code, bits);
            table->entries[reversed] = *next;
            if (*next & PNG_ENTRY_LITERALS) {
                known.entries[literal_count] = *next;
                known.codes[literal_count++] = reversed;
            }
        }
        known.ends[bits] = literal_count;
        add_pairs(table, &known, bits);
    }
    return true;
}

png_entry png_table_search(const png_table *table, uint64_t bits) {
    const uint32_t codes = png_reverse_bits((uint16_t)bits, 16);
    unsigned length = 1;
    for (unsigned i = 1; i <= PNG_MAX_CODE_BITS; i++)
        length += codes >= table->limits[i];
    if (length > PNG_MAX_CODE_BITS)
        return PNG_ENTRY_UNKNOWN;
    return table->sorted[(int32_t)(codes >> (16 - length)) + table->firsts[length]];
}

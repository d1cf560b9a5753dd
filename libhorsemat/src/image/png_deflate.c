#include "image/png_deflate.h"

#include "core/cpu.h"
#include "image/png_codes.h"

#include <libdeflate.h>
#include <string.h>

enum {
    PIXEL = 4, /* bytes, as are the next five */
    PAIR = 2 * PIXEL,
    MIN_MATCH = 4 * PIXEL,
    MAX_MATCH = 64 * PIXEL,
    WINDOW = 32768,
    MAX_HEADER = 512,
    MAX_PIXELS = 1 << 20, /* since the stream has one Huffman code, and all its matches are held */
    SAMPLED_ROWS = 16,
    HASH_BITS = 13,
    END_OF_BLOCK = 256,
    DISTANCE_SYMBOLS = 30,
    HEADER_SYMBOLS = 19,
    MAX_CODE_LENGTH = 14, /* so that a pixel's four codes are written at once */
    MAX_HEADER_CODE_LENGTH = 7,
};

/* Holds a match, which follows literals from the end of the match before it. */
typedef struct match {
    uint32_t start;
    uint16_t length, distance;
} match;

typedef struct block {
    uint32_t last_seen[1 << HASH_BITS];  /* an offset in the rows, by the hash of the shortest match there */
    uint32_t literal_counts[PIXEL][256]; /* to be summed: apart, updates seldom wait for each other */
    uint32_t counts[PNG_MAX_SYMBOLS], distance_counts[DISTANCE_SYMBOLS];
    png_code codes[PNG_MAX_SYMBOLS + DISTANCE_SYMBOLS]; /* literals and lengths, then distances */
    match *matches;
    size_t match_count;
} block;

/* Holds a length or a distance as a symbol and the extra bits that follow it. */
typedef struct symbol {
    uint32_t number, extra, extra_length;
} symbol;

typedef struct bit_writer {
    uint8_t *at;
    uint64_t bits;
    unsigned count;
} bit_writer;

/* Converts between the machine's byte order and little-endian. */
static inline uint64_t little_endian_order(uint64_t value) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

static inline uint64_t load_pair(const uint8_t *at) {
    uint64_t pair;
    memcpy(&pair, at, sizeof pair);
    return little_endian_order(pair);
}

/* Splits a value by a table that has 2 ^ `precision` symbols for each count of extra bits (RFC 1951,
 * section 3.2.5). */
static inline symbol split_value(uint32_t value, uint32_t precision) {
    uint32_t extra_length = 31 - (uint32_t)__builtin_clz(value | 1u << precision) - precision;
    return (symbol){(extra_length << precision) + (value >> extra_length), value & ((1u << extra_length) - 1),
                    extra_length};
}

static inline symbol length_symbol(uint32_t length) {
    symbol found = split_value(length - 3, 2);
    found.number += END_OF_BLOCK + 1;
    return found;
}

static inline symbol distance_symbol(uint32_t distance) {
    return split_value(distance - 1, 1);
}

/* Returns zero if the shortest match at one place is equal to that at the other. */
static inline uint64_t difference(const uint8_t *here, const uint8_t *there) {
    const size_t last = MIN_MATCH - PAIR;
    return (load_pair(here) ^ load_pair(there)) | (load_pair(here + last) ^ load_pair(there + last));
}

static inline size_t hash_at(const uint8_t *at) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15); /* 2 ^ 64 over the golden ratio */
    return (load_pair(at) * odd + load_pair(at + MIN_MATCH - PAIR)) * odd >> (64 - HASH_BITS);
}

/* Records the match at `at`, whose start is known to be equal, and returns its length. */
static inline size_t add_match(block *block, const uint8_t *rows, size_t at, size_t distance,
                               size_t row_end) {
    const uint8_t *here = rows + at, *there = here - distance;
    const size_t most = MIN(row_end - at, MAX_MATCH);
    size_t length = MIN_MATCH;
    while (length + PAIR <= most && load_pair(here + length) == load_pair(there + length))
        length += PAIR;
    if (length < most)
        length += PIXEL * (size_t)(memcmp(here + length, there + length, PIXEL) == 0);
    block->matches[block->match_count++] = (match){(uint32_t)at, (uint16_t)length, (uint16_t)distance};
    block->counts[length_symbol((uint32_t)length).number]++;
    block->distance_counts[distance_symbol((uint32_t)distance).number]++;
    return length;
}

/* Finds the matches in the row from `at` to `end`, and counts its symbols. */
static void parse_row(block *block, const uint8_t *rows, size_t at, size_t end) {
    block->counts[rows[at++]]++;
    while (at < end) {
        const uint8_t *here = rows + at;
        if (at + MIN_MATCH <= end && at > PIXEL) {
            uint32_t *seen = &block->last_seen[hash_at(here)];
            size_t distance = at - *seen;
            *seen = (uint32_t)at;
            distance = difference(here, here - PIXEL) ? distance : PIXEL; /* a run is cheaper */
            if (!(difference(here, here - distance) | (distance > WINDOW))) {
                at += add_match(block, rows, at, distance, end);
                continue;
            }
        }
        for (size_t channel = 0; channel < PIXEL; channel++)
            block->literal_counts[channel][here[channel]]++;
        at += PIXEL;
    }
}

static inline void add_bits(bit_writer *writer, uint64_t bits, unsigned count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
}

static inline void add_code(bit_writer *writer, png_code code) {
    add_bits(writer, code.bits, code.length);
}

/* Writes the whole bytes, and up to 8 after them that are written again later. At most 56 bits may be added
 * between calls. */
static inline void flush(bit_writer *writer) {
    const uint64_t bytes = little_endian_order(writer->bits);
    memcpy(writer->at, &bytes, sizeof bytes);
    writer->at += writer->count / 8;
    writer->bits >>= writer->count & ~7u;
    writer->count &= 7;
}

static inline void add_symbol(bit_writer *writer, const png_code *codes, symbol symbol) {
    add_code(writer, codes[symbol.number]);
    add_bits(writer, symbol.extra, symbol.extra_length);
}

static ALWAYS_INLINE void write_literals(bit_writer *writer, const png_code *codes, const uint8_t *at,
                                         const uint8_t *end) {
    for (; end - at >= PIXEL; at += PIXEL) {
        bit_writer pixel = {0};
        for (size_t channel = 0; channel < PIXEL; channel++)
            add_code(&pixel, codes[at[channel]]);
        add_bits(writer, pixel.bits, pixel.count);
        flush(writer);
    }
    for (; at < end; at++)
        add_code(writer, codes[*at]);
    flush(writer);
}

/* Writes the header of a last block with dynamic codes (RFC 1951, section 3.2.7). */
static bit_writer write_header(bit_writer writer, const block *block) {
    static const uint8_t ORDER[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint32_t counts[HEADER_SYMBOLS] = {0};
    png_code codes[HEADER_SYMBOLS];
    for (size_t i = 0; i < COUNT_OF(block->codes); i++)
        counts[block->codes[i].length]++;
    png_build_codes(counts, HEADER_SYMBOLS, MAX_HEADER_CODE_LENGTH, codes);
    add_bits(&writer, 1, 1); /* last */
    add_bits(&writer, 2, 2); /* dynamic */
    add_bits(&writer, PNG_MAX_SYMBOLS - 257, 5);
    add_bits(&writer, DISTANCE_SYMBOLS - 1, 5);
    add_bits(&writer, HEADER_SYMBOLS - 4, 4);
    for (size_t i = 0; i < HEADER_SYMBOLS; i++) {
        add_bits(&writer, codes[ORDER[i]].length, 3);
        flush(&writer);
    }
    for (size_t i = 0; i < COUNT_OF(block->codes); i++) {
        add_code(&writer, codes[block->codes[i].length]);
        flush(&writer);
    }
    return writer;
}

/* Writes the zlib stream, and returns its size. */
static size_t write_stream(const block *block, const uint8_t *rows, size_t size, uint8_t *out) {
    out[0] = 0x78; /* deflate, with a 32 KB window */
    out[1] = 0x01; /* the fastest level, and a check of these two bytes */
    bit_writer writer = write_header((bit_writer){.at = out + 2}, block);
    const uint8_t *literals = rows;
    for (size_t i = 0; i < block->match_count; i++) {
        const match each = block->matches[i];
        write_literals(&writer, block->codes, literals, rows + each.start);
        add_symbol(&writer, block->codes, length_symbol(each.length));
        add_symbol(&writer, block->codes + PNG_MAX_SYMBOLS, distance_symbol(each.distance));
        flush(&writer);
        literals = rows + each.start + each.length;
    }
    write_literals(&writer, block->codes, literals, rows + size);
    add_code(&writer, block->codes[END_OF_BLOCK]);
    add_bits(&writer, 0, -writer.count & 7);
    add_bits(&writer, __builtin_bswap32(libdeflate_adler32(1, rows, size)), 32);
    flush(&writer);
    return (size_t)(writer.at - out);
}

static void build_codes(block *block) {
    for (size_t channel = 0; channel < PIXEL; channel++)
        for (size_t i = 0; i < 256; i++)
            block->counts[i] += block->literal_counts[channel][i];
    block->counts[END_OF_BLOCK] = 1;
    png_build_codes(block->counts, PNG_MAX_SYMBOLS, MAX_CODE_LENGTH, block->codes);
    png_build_codes(block->distance_counts, DISTANCE_SYMBOLS, MAX_CODE_LENGTH,
                    block->codes + PNG_MAX_SYMBOLS);
}

bool png_deflate_suits(const image *image) {
    const size_t width = image->width, height = image->height;
    if (image->channels != PIXEL || image->type != HM_SAMPLE_U8 || width * height > MAX_PIXELS)
        return false;
    size_t sampled = 0, changes = 0, grey_changes = 0;
    const size_t step = MAX(height / SAMPLED_ROWS, 1);
    for (size_t y = step / 2; y < height; y += step, sampled += width) {
        const uint8_t *at = (const uint8_t *)image->pixels + y * width * PIXEL;
        for (size_t x = 1; x < width; x++, at += PIXEL) {
            const uint8_t red = (uint8_t)(at[4] - at[0]), green = (uint8_t)(at[5] - at[1]),
                          blue = (uint8_t)(at[6] - at[2]);
            changes += (red | green | blue) != 0;
            grey_changes += (size_t)((red != 0) & (red == green) & (red == blue));
        }
    }
    /* Shorter matches than ours win where an image is mostly flat, or its channels change together. The
     * shares are measured. */
    return 8 * changes > sampled && 8 * grey_changes < 3 * changes;
}

hm_status png_deflate(const uint8_t *rows, size_t width, size_t height, buffer *out) {
    const size_t pitch = 1 + width * PIXEL, size = pitch * height, start = out->size;
    uint8_t *stream = buffer_extend(out, MAX_HEADER + size * MAX_CODE_LENGTH / 8);
    block *block = host_alloc(out->host, sizeof *block);
    match *matches = host_alloc_raw(out->host, (size / MIN_MATCH + 1) * sizeof *matches);
    const bool ok = stream && block && matches;
    if (ok) {
        block->matches = matches;
        for (size_t at = 0; at < size; at += pitch)
            parse_row(block, rows, at, at + pitch);
        build_codes(block);
        buffer_truncate(out, start + write_stream(block, rows, size, stream));
    }
    host_free(out->host, matches);
    host_free(out->host, block);
    return ok ? HM_OK : FAIL_MEMORY();
}

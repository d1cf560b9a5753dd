#include "image/png_deflate.h"

#include "core/cpu.h"
#include "image/png_codes.h"

#include <libdeflate.h>
#include <string.h>

enum {
    PIXEL = 4, /* this and the next five are in bytes */
    PAIR = 2 * PIXEL,
    MIN_MATCH = 4 * PIXEL,
    MAX_MATCH = 64 * PIXEL,
    WINDOW = 32768,
    MAX_HEADER = 512,
    SAMPLING = 5,          /* literals are counted in one of every this many rows */
    MIN_SAMPLED_ROWS = 24, /* if that would be fewer rows than this, they are counted in all rows */
    HASH_BITS = 12,
    END_OF_BLOCK = 256,
    DISTANCE_SYMBOLS = 30,
    MAX_CODE_LENGTH = 14, /* so that a pixel's four codes are written at once */
    MAX_HEADER_CODE_LENGTH = 7,
};

/* A match. The bytes between the end of the previous match and its start are literals. */
typedef struct match {
    uint32_t start;
    uint16_t length, distance;
} match;

typedef struct block {
    uint32_t last_seen[1 << HASH_BITS];  /* by hash: see find_match() */
    uint32_t literal_counts[PIXEL][256]; /* per channel, so that increments seldom wait for each other */
    uint32_t counts[PNG_MAX_SYMBOLS], distance_counts[DISTANCE_SYMBOLS];
    png_code codes[PNG_MAX_SYMBOLS + DISTANCE_SYMBOLS]; /* literals and lengths, then distances */
    /* Copies of the literals' codes, for speed. The second set is each code followed by the code of 0, to
       write a blue and an unchanged alpha together. */
    uint64_t literal_bits[2][256];
    uint8_t literal_lengths[2][256];
    match *matches; /* the last one is a sentinel that starts past the end of the rows */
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

static inline uint64_t load_pair(const uint8_t *at) {
    uint64_t pair;
    memcpy(&pair, at, sizeof pair);
    return pair;
}

/* Splits a value into a symbol and extra bits, for an alphabet that has 2^`precision` symbols for each number
   of extra bits (RFC 1951, section 3.2.5). */
static inline symbol split_value(uint32_t value, uint32_t precision) {
    uint32_t extra_length = bits_highest(value | 1u << precision) - precision;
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

/* Returns zero if the first MIN_MATCH bytes at the two addresses are equal. */
static inline uint64_t difference(const uint8_t *here, const uint8_t *there) {
    const size_t last = MIN_MATCH - PAIR;
    return (load_pair(here) ^ load_pair(there)) | (load_pair(here + last) ^ load_pair(there + last));
}

static inline uint64_t hash_at(const uint8_t *at) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15); /* 2 ^ 64 over the golden ratio */
    return (load_pair(at) * odd + load_pair(at + MIN_MATCH - PAIR)) * odd;
}

/* Extends and records the match at `at`, whose first MIN_MATCH bytes are known to be equal. Returns its
   length. */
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

/* Advances `at` to the next run of equal pixels that starts at or before `last`, and returns its distance.
   Returns 0 if there is none. */
static ALWAYS_INLINE size_t find_run(const uint8_t *rows, size_t *at, size_t last) {
    for (; *at <= last; *at += PAIR)
        if (!difference(rows + *at, rows + *at - PIXEL))
            return PIXEL;
    return 0;
}

/* Works like find_run, for a match at any distance. The table holds each offset plus extra bits of its hash,
   so one subtraction both gives the distance and rules out nearly every false match. */
static ALWAYS_INLINE size_t find_match(block *block, const uint8_t *rows, size_t *at, size_t last) {
    for (; *at <= last; *at += PIXEL) {
        const uint8_t *here = rows + *at;
        const uint64_t hash = hash_at(here);
        uint32_t *seen = &block->last_seen[hash >> (64 - HASH_BITS)];
        const uint32_t key = (uint32_t)((hash >> 20) + *at), distance = key - *seen;
        *seen = key;
        if (distance - 1 >= WINDOW || distance > *at)
            continue;
        if (!difference(here, here - PIXEL)) /* a run is cheaper */
            return PIXEL;
        if (!difference(here, here - distance))
            return distance;
    }
    return 0;
}

static ALWAYS_INLINE void count_literals(block *block, const uint8_t *at, const uint8_t *end) {
    for (; at < end; at += PIXEL)
        for (size_t channel = 0; channel < PIXEL; channel++)
            block->literal_counts[channel][at[channel]]++;
}

/* Finds the matches in the row from `start` to `end`, and counts its symbols. */
static ALWAYS_INLINE void parse_row(block *block, const uint8_t *rows, size_t start, size_t end,
                                    bool runs_only, bool is_sampled) {
    block->counts[rows[start]]++;
    const size_t last = MAX(end, MIN_MATCH) - MIN_MATCH;
    for (size_t literals = start + 1; literals < end;) {
        size_t at = MAX(literals, 1 + PIXEL);
        const size_t distance = runs_only ? find_run(rows, &at, last) : find_match(block, rows, &at, last);
        if (is_sampled)
            count_literals(block, rows + literals, rows + (distance ? at : end));
        literals = distance ? at + add_match(block, rows, at, distance, end) : end;
    }
}

static inline void add_bits(bit_writer *writer, uint64_t bits, unsigned count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
}

static inline void add_code(bit_writer *writer, png_code code) {
    add_bits(writer, code.bits, code.length);
}

/* Writes the complete bytes. It also writes up to 8 bytes past them, which a later call overwrites. At most
   56 bits may be added between calls. */
static inline void flush(bit_writer *writer) {
    memcpy(writer->at, &writer->bits, sizeof writer->bits);
    writer->at += writer->count / 8;
    writer->bits >>= writer->count & ~7u;
    writer->count &= 7;
}

static inline void add_symbol(bit_writer *writer, const png_code *codes, symbol symbol) {
    add_code(writer, codes[symbol.number]);
    add_bits(writer, symbol.extra, symbol.extra_length);
}

/* Writes whole pixels. Alpha seldom changes, so it is mostly written together with blue. */
static ALWAYS_INLINE void write_literals(bit_writer *writer, const block *block, const uint8_t *at,
                                         const uint8_t *end) {
    const uint64_t(*bits)[256] = block->literal_bits;
    const uint8_t(*lengths)[256] = block->literal_lengths;
    for (; at < end; at += PIXEL) {
        const size_t red = at[0], green = at[1], blue = at[2], alpha = at[3];
        uint64_t pixel = bits[1][blue];
        unsigned length = lengths[1][blue];
        if (UNLIKELY(alpha != 0)) {
            pixel = bits[0][alpha] << lengths[0][blue] | bits[0][blue];
            length = (unsigned)lengths[0][alpha] + lengths[0][blue];
        }
        pixel = (pixel << lengths[0][green] | bits[0][green]) << lengths[0][red] | bits[0][red];
        add_bits(writer, pixel, length + lengths[0][green] + lengths[0][red]);
        flush(writer);
    }
}

/* Writes the header of a final block with dynamic codes (RFC 1951, section 3.2.7). */
static bit_writer write_header(bit_writer writer, const block *block) {
    uint32_t counts[PNG_LENGTH_SYMBOLS] = {0};
    png_code codes[PNG_LENGTH_SYMBOLS];
    for (size_t i = 0; i < COUNT_OF(block->codes); i++)
        counts[block->codes[i].length]++;
    png_build_codes(counts, PNG_LENGTH_SYMBOLS, MAX_HEADER_CODE_LENGTH, codes);
    add_bits(&writer, 1, 1); /* last */
    add_bits(&writer, 2, 2); /* dynamic */
    add_bits(&writer, PNG_MAX_SYMBOLS - 257, 5);
    add_bits(&writer, DISTANCE_SYMBOLS - 1, 5);
    add_bits(&writer, PNG_LENGTH_SYMBOLS - 4, 4);
    for (size_t i = 0; i < PNG_LENGTH_SYMBOLS; i++) {
        add_bits(&writer, codes[PNG_LENGTH_ORDER[i]].length, 3);
        flush(&writer);
    }
    for (size_t i = 0; i < COUNT_OF(block->codes); i++) {
        add_code(&writer, codes[block->codes[i].length]);
        flush(&writer);
    }
    return writer;
}

/* Writes the zlib stream, and returns its size. */
static ALWAYS_INLINE size_t write_stream(const block *block, const uint8_t *rows, size_t pitch, size_t size,
                                         uint8_t *out) {
    out[0] = 0x78; /* deflate, with a 32 KB window */
    out[1] = 0x01; /* the fastest level, and a check of these two bytes */
    bit_writer writer = write_header((bit_writer){.at = out + 2}, block);
    const match *next = block->matches;
    for (size_t at = 0, end = pitch; at < size; at = end, end += pitch) {
        add_code(&writer, block->codes[rows[at++]]);
        flush(&writer);
        for (; next->start < end; at = next->start + next->length, next++) {
            write_literals(&writer, block, rows + at, rows + next->start);
            add_symbol(&writer, block->codes, length_symbol(next->length));
            add_symbol(&writer, block->codes + PNG_MAX_SYMBOLS, distance_symbol(next->distance));
            flush(&writer);
        }
        write_literals(&writer, block, rows + at, rows + end);
    }
    add_code(&writer, block->codes[END_OF_BLOCK]);
    add_bits(&writer, 0, -writer.count & 7);
    add_bits(&writer, bits_swap_bytes(libdeflate_adler32(1, rows, size)) >> 32, 32);
    flush(&writer);
    return (size_t)(writer.at - out);
}

/* Builds the codes from the literals of one in every `sampling` rows. Every literal gets a code, since any of
   them may occur in the other rows. */
static void build_codes(block *block, uint32_t sampling) {
    for (size_t i = 0; i < 256; i++) {
        for (size_t channel = 0; channel < PIXEL; channel++)
            block->counts[i] += sampling * block->literal_counts[channel][i];
        block->counts[i] += sampling > 1;
    }
    block->counts[END_OF_BLOCK] = 1;
    png_build_codes(block->counts, PNG_MAX_SYMBOLS, MAX_CODE_LENGTH, block->codes);
    png_build_codes(block->distance_counts, DISTANCE_SYMBOLS, MAX_CODE_LENGTH,
                    block->codes + PNG_MAX_SYMBOLS);
    const png_code zero = block->codes[0];
    for (size_t i = 0; i < 256; i++) {
        const png_code code = block->codes[i];
        block->literal_bits[0][i] = code.bits;
        block->literal_lengths[0][i] = (uint8_t)code.length;
        block->literal_bits[1][i] = (uint64_t)zero.bits << code.length | code.bits;
        block->literal_lengths[1][i] = (uint8_t)(zero.length + code.length);
    }
}

/* Writes the zlib stream of `height` rows that are `pitch` apart, and returns its size. */
static ALWAYS_INLINE size_t compress(block *block, const uint8_t *rows, size_t pitch, size_t height,
                                     bool runs_only, uint8_t *out) {
    const uint32_t sampling = height / SAMPLING < MIN_SAMPLED_ROWS ? 1 : SAMPLING;
    for (size_t y = 0; y < height; y++)
        parse_row(block, rows, y * pitch, (y + 1) * pitch, runs_only, y % sampling == sampling / 2);
    block->matches[block->match_count].start = UINT32_MAX;
    build_codes(block, sampling);
    return write_stream(block, rows, pitch, pitch * height, out);
}

TARGET_AVX2 static size_t compress_avx2(block *block, const uint8_t *rows, size_t pitch, size_t height,
                                        bool runs_only, uint8_t *out) {
    return compress(block, rows, pitch, height, runs_only, out);
}

hm_status png_deflate(const uint8_t *rows, size_t width, size_t height, bool runs_only, buffer *out) {
    const size_t pitch = 1 + width * PIXEL, size = pitch * height, start = out->size;
    uint8_t *stream = buffer_extend(out, MAX_HEADER + size * MAX_CODE_LENGTH / 8);
    block *block = host_alloc(out->host, sizeof *block);
    match *matches = host_alloc_raw(out->host, (size / MIN_MATCH + 1) * sizeof *matches);
    const bool ok = stream && block && matches;
    if (ok) {
        block->matches = matches;
        const size_t written = cpu_has_avx2() ? compress_avx2(block, rows, pitch, height, runs_only, stream)
                                              : compress(block, rows, pitch, height, runs_only, stream);
        buffer_truncate(out, start + written);
    }
    host_free(out->host, matches);
    host_free(out->host, block);
    return ok ? HM_OK : FAIL_MEMORY();
}

#include "image/png_inflate.h"

#include "core/cpu.h"
#include "image/png_codes.h"
#include "image/png_tables.h"

#include <libdeflate.h>
#include <string.h>

enum {
    HISTORY = 32768,                       /* the furthest that a match reaches back */
    CHUNK_SIZE = 128 * 1024,               /* roughly how many bytes are decompressed at a time */
    COPY = 16,                             /* bytes of a match that are copied at once */
    OVERSHOOT = 258 + 4 * COPY,            /* the most bytes that one iteration of decode_codes writes */
    LOOKUPS = 56 / PNG_LITERAL_WINDOW - 1, /* literal lookups per refill, leaving bits for one more */
    MAX_DISTANCE_CODES = 32,
};

/* Says what comes next in the stream. */
typedef enum stage { STREAM_HEADER, BLOCK_HEADER, STORED, CODED, FINISHED, DAMAGED } stage;

typedef struct bit_reader {
    uint64_t bits;           /* the next bit is lowest; bits above `count` are zero, or the bits at `at` */
    unsigned count;          /* the number of valid bits */
    const uint8_t *at, *end; /* the unread part of the current piece of input */
} bit_reader;

struct png_inflater {
    png_table literals, distances;
    png_source source;
    bit_reader reader;
    size_t padding_bits; /* the number of zero bits that were supplied after the end of the input */
    stage stage;
    bool is_last_block, has_fixed_codes, has_avx2;
    size_t stored_left;
    uint32_t checksum;
    size_t read, written, capacity; /* offsets in `output`, which has OVERSHOOT spare bytes */
    uint8_t output[];
};

/* Refills the bit buffer one byte at a time, and moves on to the next piece of input when necessary. */
static NEVER_INLINE void refill_slowly(png_inflater *inflater) {
    bit_reader *reader = &inflater->reader;
    while (reader->count < 56) {
        if (reader->at != reader->end) {
            reader->bits |= (uint64_t)*reader->at++ << reader->count;
            reader->count += 8;
            continue;
        }
        size_t size;
        const uint8_t *piece =
            inflater->padding_bits ? NULL : inflater->source.next(inflater->source.user, &size);
        if (piece) {
            reader->at = piece;
            reader->end = piece + size;
        } else {
            inflater->padding_bits += 8;
            reader->count += 8;
        }
    }
}

/* Refills the bit buffer to at least 56 bits. `reader` is the inflater's own, or a local copy of it. */
static ALWAYS_INLINE void refill(png_inflater *inflater, bit_reader *reader) {
    if (UNLIKELY(reader->end - reader->at < 8)) {
        inflater->reader = *reader;
        refill_slowly(inflater);
        *reader = inflater->reader;
        return;
    }
    uint64_t word;
    memcpy(&word, reader->at, sizeof word);
    reader->bits |= word << reader->count;
    reader->at += 7 - reader->count / 8;
    reader->count |= 56;
}

static ALWAYS_INLINE void consume(bit_reader *reader, unsigned count) {
    reader->bits >>= count;
    reader->count -= count;
}

static ALWAYS_INLINE uint32_t peek(const bit_reader *reader, unsigned count) {
    return (uint32_t)(reader->bits & ((UINT64_C(1) << count) - 1));
}

static uint32_t read_bits(png_inflater *inflater, unsigned count) {
    if (inflater->reader.count < count)
        refill(inflater, &inflater->reader);
    const uint32_t bits = peek(&inflater->reader, count);
    consume(&inflater->reader, count);
    return bits;
}

/* Consumes an entry that has no literals, and returns its base plus its extra bits. */
static ALWAYS_INLINE size_t read_number(bit_reader *reader, png_entry entry) {
    const size_t extra = (uint64_t)peek(reader, entry & PNG_ENTRY_BITS) >> (entry >> 8 & 63);
    consume(reader, entry & PNG_ENTRY_BITS);
    return (entry >> 16) + extra;
}

/* Writes an entry's one or two literals, consumes it, and returns the new end of the output. It always stores
   two bytes. */
static ALWAYS_INLINE uint8_t *write_literals(bit_reader *reader, png_entry entry, uint8_t *out) {
    const uint16_t pair = (uint16_t)(entry >> 16);
    memcpy(out, &pair, sizeof pair);
    consume(reader, entry & PNG_ENTRY_BITS);
    return out + (entry & PNG_ENTRY_LITERALS) / PNG_ENTRY_LITERAL;
}

/* Copies a match whose distance is less than COPY, so that it overlaps itself. It may write COPY extra
   bytes. */
static ALWAYS_INLINE void repeat_match(uint8_t *out, size_t distance, size_t length) {
    const uint8_t *from = out - distance, *end = out + length;
    uint8_t pattern[COPY];
    if (distance == 1) {
        memset(pattern, *from, COPY);
        for (; out < end; out += COPY)
            memcpy(out, pattern, COPY);
        return;
    }
    /* Each copy doubles the length of the repeated pattern, until it is over half of COPY. */
    for (; distance <= COPY / 2; distance *= 2) {
        memmove(out, from, COPY);
        out += distance;
        if (out >= end)
            return;
    }
    memcpy(pattern, from, COPY);
    for (; out < end; out += distance)
        memcpy(out, pattern, COPY);
}

/* Copies a match. It may write 2 * COPY extra bytes. */
static ALWAYS_INLINE void copy_match(uint8_t *out, size_t distance, size_t length) {
    if (distance < COPY) {
        repeat_match(out, distance, length);
        return;
    }
    const uint8_t *from = out - distance;
    memcpy(out, from, COPY);
    for (size_t done = COPY; done < length; done += 2 * (size_t)COPY) {
        memcpy(out + done, from + done, COPY);
        memcpy(out + done + COPY, from + done + COPY, COPY);
    }
}

static stage end_block(png_inflater *inflater) {
    return inflater->is_last_block ? FINISHED : BLOCK_HEADER;
}

static ALWAYS_INLINE png_entry look_up(const png_inflater *inflater, const bit_reader *reader) {
    return inflater->literals.entries[peek(reader, PNG_LITERAL_WINDOW)];
}

/* Writes literals, starting with `entry`, until the output is full or the next entry is not a literal.
   Returns that next entry. */
static ALWAYS_INLINE png_entry decode_literals(png_inflater *inflater, bit_reader *reader, png_entry entry,
                                               uint8_t **out, const uint8_t *full) {
    do {
        UNROLL(4)
        for (size_t i = 0; i < LOOKUPS; i++) {
            *out = write_literals(reader, entry, *out);
            entry = look_up(inflater, reader);
            if (!(entry & PNG_ENTRY_LITERALS)) {
                refill(inflater, reader);
                return entry;
            }
        }
        refill(inflater, reader);
    } while (*out < full);
    return entry;
}

/* Returns a match's distance, or 0 if its code is invalid. */
static ALWAYS_INLINE size_t read_distance(const png_inflater *inflater, bit_reader *reader) {
    png_entry entry = inflater->distances.entries[peek(reader, PNG_OTHER_WINDOW)];
    if (UNLIKELY(entry & PNG_ENTRY_UNKNOWN))
        entry = png_table_search(&inflater->distances, reader->bits);
    return read_number(reader, entry);
}

/* Decodes a block's codes until the block ends or the output is full, and returns the next stage. Each entry
   is looked up before the refill, so that the lookup does not wait for the refill. */
static ALWAYS_INLINE stage decode_codes(png_inflater *inflater) {
    uint8_t *out = inflater->output + inflater->written, *const full = inflater->output + inflater->capacity;
    bit_reader reader = inflater->reader;
    stage next = CODED;
    while (out < full) {
        if (UNLIKELY(reader.count < PNG_LITERAL_WINDOW))
            refill(inflater, &reader);
        png_entry entry = look_up(inflater, &reader);
        refill(inflater, &reader);
        if (entry & PNG_ENTRY_LITERALS)
            entry = decode_literals(inflater, &reader, entry, &out, full);
        if (UNLIKELY(entry & (PNG_ENTRY_LITERALS | PNG_ENTRY_UNKNOWN | PNG_ENTRY_END))) {
            entry = png_table_search(&inflater->literals, reader.bits);
            if (entry & PNG_ENTRY_LITERALS) {
                out = write_literals(&reader, entry, out);
                continue;
            }
            if (entry & (PNG_ENTRY_UNKNOWN | PNG_ENTRY_END)) {
                consume(&reader, entry & PNG_ENTRY_BITS);
                next = entry & PNG_ENTRY_END ? end_block(inflater) : DAMAGED;
                break;
            }
        }
        const size_t length = read_number(&reader, entry);
        const size_t distance = read_distance(inflater, &reader);
        if (distance - 1 >= (size_t)(out - inflater->output)) {
            next = DAMAGED;
            break;
        }
        copy_match(out, distance, length);
        out += length;
    }
    inflater->reader = reader;
    inflater->written = (size_t)(out - inflater->output);
    return next;
}

TARGET_AVX2 static stage decode_codes_avx2(png_inflater *inflater) {
    return decode_codes(inflater);
}

static stage copy_stored(png_inflater *inflater) {
    bit_reader *reader = &inflater->reader;
    while (inflater->stored_left && inflater->written < inflater->capacity) {
        uint8_t *out = inflater->output + inflater->written;
        size_t size = MIN(inflater->stored_left, inflater->capacity - inflater->written);
        if (reader->count || reader->at == reader->end) {
            size = 1;
            *out = (uint8_t)read_bits(inflater, 8);
        } else {
            size = MIN(size, (size_t)(reader->end - reader->at));
            memcpy(out, reader->at, size);
            reader->at += size;
            reader->bits = 0;
        }
        inflater->written += size;
        inflater->stored_left -= size;
    }
    return inflater->stored_left ? STORED : end_block(inflater);
}

static stage build_tables(png_inflater *inflater, const uint8_t *lengths, size_t literals, size_t distances) {
    const bool is_valid = png_table_build(&inflater->literals, PNG_LITERALS_AND_LENGTHS, lengths, literals) &&
                          png_table_build(&inflater->distances, PNG_DISTANCES, lengths + literals, distances);
    return is_valid ? CODED : DAMAGED;
}

/* See section 3.2.6 of RFC 1951. */
static stage use_fixed_codes(png_inflater *inflater) {
    if (inflater->has_fixed_codes)
        return CODED;
    inflater->has_fixed_codes = true;
    uint8_t lengths[PNG_TABLE_SYMBOLS + MAX_DISTANCE_CODES];
    memset(lengths, 8, PNG_TABLE_SYMBOLS);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    memset(lengths + PNG_TABLE_SYMBOLS, 5, MAX_DISTANCE_CODES);
    return build_tables(inflater, lengths, PNG_TABLE_SYMBOLS, MAX_DISTANCE_CODES);
}

/* Reads `count` code lengths, which are themselves coded by `table`. */
static bool read_lengths(png_inflater *inflater, const png_table *table, uint8_t *lengths, size_t count) {
    static const struct {
        uint8_t least, extra_bits;
        /* Symbol 16 repeats the last length, and 17 and 18 repeat zero. */
    } REPEATS[] = {{3, 2}, {3, 3}, {11, 7}};
    for (size_t i = 0; i < count;) {
        refill(inflater, &inflater->reader);
        const png_entry entry = table->entries[peek(&inflater->reader, PNG_OTHER_WINDOW)];
        const size_t symbol = read_number(&inflater->reader, entry);
        if (entry & PNG_ENTRY_UNKNOWN || (symbol == 16 && i == 0))
            return false;
        if (symbol < 16) {
            lengths[i++] = (uint8_t)symbol;
            continue;
        }
        const size_t repeats =
            REPEATS[symbol - 16].least + read_bits(inflater, REPEATS[symbol - 16].extra_bits);
        if (repeats > count - i)
            return false;
        memset(lengths + i, symbol == 16 ? lengths[i - 1] : 0, repeats);
        i += repeats;
    }
    return true;
}

/* See section 3.2.7 of RFC 1951. */
static stage read_dynamic_codes(png_inflater *inflater) {
    const size_t literals = 257 + read_bits(inflater, 5);
    const size_t distances = 1 + read_bits(inflater, 5);
    const size_t given = 4 + read_bits(inflater, 4);
    uint8_t lengths[PNG_TABLE_SYMBOLS + MAX_DISTANCE_CODES] = {0};
    for (size_t i = 0; i < given; i++)
        lengths[PNG_LENGTH_ORDER[i]] = (uint8_t)read_bits(inflater, 3);
    inflater->has_fixed_codes = false;
    png_table *table = &inflater->distances; /* borrowed as scratch space until build_tables fills it */
    if (!png_table_build(table, PNG_CODE_LENGTHS, lengths, PNG_LENGTH_SYMBOLS) ||
        !read_lengths(inflater, table, lengths, literals + distances))
        return DAMAGED;
    return build_tables(inflater, lengths, literals, distances);
}

static void skip_to_byte(png_inflater *inflater) {
    consume(&inflater->reader, inflater->reader.count % 8);
}

static stage read_block_header(png_inflater *inflater) {
    inflater->is_last_block = read_bits(inflater, 1);
    const uint32_t type = read_bits(inflater, 2);
    if (type == 1)
        return use_fixed_codes(inflater);
    if (type == 2)
        return read_dynamic_codes(inflater);
    skip_to_byte(inflater);
    inflater->stored_left = read_bits(inflater, 16);
    return type == 0 && (inflater->stored_left ^ read_bits(inflater, 16)) == UINT16_MAX ? STORED : DAMAGED;
}

/* Checks for deflate, a window of at most 32 KB, and no dictionary. */
static stage read_stream_header(png_inflater *inflater) {
    const uint32_t method = read_bits(inflater, 8);
    const uint32_t flags = read_bits(inflater, 8);
    const bool is_valid = (method & 0x8F) == 8 && !(flags & 0x20) && (method << 8 | flags) % 31 == 0;
    return is_valid ? BLOCK_HEADER : DAMAGED;
}

static stage advance(png_inflater *inflater) {
    if (inflater->stage == STREAM_HEADER)
        return read_stream_header(inflater);
    if (inflater->stage == BLOCK_HEADER)
        return read_block_header(inflater);
    if (inflater->stage == STORED)
        return copy_stored(inflater);
    return inflater->has_avx2 ? decode_codes_avx2(inflater) : decode_codes(inflater);
}

static bool has_overrun(const png_inflater *inflater) {
    return inflater->padding_bits > inflater->reader.count;
}

/* Discards the output that has been read and is too old for matches, and decompresses more. */
static void fill_output(png_inflater *inflater) {
    const size_t dropped = MIN(inflater->read, MAX(inflater->written, HISTORY) - HISTORY);
    const size_t kept = inflater->written - dropped;
    memmove(inflater->output, inflater->output + dropped, kept);
    inflater->read -= dropped;
    inflater->written = kept;
    while (inflater->stage < FINISHED && inflater->written < inflater->capacity) {
        const stage next = advance(inflater);
        inflater->stage = has_overrun(inflater) ? DAMAGED : next;
    }
    inflater->checksum =
        libdeflate_adler32(inflater->checksum, inflater->output + kept, inflater->written - kept);
}

png_inflater *png_inflater_create(const host *host, png_source source, size_t max_read) {
    static const uint8_t NO_PIECE[1];
    const size_t capacity = HISTORY + CHUNK_SIZE + max_read;
    png_inflater *inflater = host_alloc_raw(host, sizeof *inflater + capacity + OVERSHOOT);
    if (!inflater)
        return NULL;
    memset(inflater, 0, sizeof *inflater);
    inflater->source = source;
    inflater->reader.at = inflater->reader.end = NO_PIECE;
    inflater->has_avx2 = cpu_has_avx2();
    inflater->checksum = 1;
    inflater->capacity = capacity;
    return inflater;
}

const uint8_t *png_inflater_read(png_inflater *inflater, size_t size) {
    if (inflater->written - inflater->read < size)
        fill_output(inflater);
    if (inflater->stage == DAMAGED || inflater->written - inflater->read < size)
        return NULL;
    inflater->read += size;
    return inflater->output + inflater->read - size;
}

bool png_inflater_finish(png_inflater *inflater, size_t spare) {
    for (;; fill_output(inflater)) {
        const size_t unread = inflater->written - inflater->read;
        if (inflater->stage == DAMAGED || unread > spare)
            return false;
        if (inflater->stage == FINISHED)
            break;
        spare -= unread;
        inflater->read = inflater->written;
    }
    skip_to_byte(inflater);
    return bits_swap_bytes(read_bits(inflater, 32)) >> 32 == inflater->checksum && !has_overrun(inflater);
}

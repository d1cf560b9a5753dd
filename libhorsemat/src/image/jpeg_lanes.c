#include "image/jpeg_lanes.h"

#include "core/cpu.h"

#include <string.h>

enum {
    MAX_STRIDE = 64 * JPEG_MAX_BLOCKS,
    LANE_BLOCKS = 1024, /* a lane is given about half as many, so that the coefficients stay in the cache */
    LANE_SLOTS = 64 * LANE_BLOCKS,
    STEPS_PER_LOAD = 56 / HUFFMAN_ENTRY_BITS,
    BATCH = 8 * STEPS_PER_LOAD, /* steps from one checkpoint to the next */
    BATCH_BITS = BATCH * HUFFMAN_CODE_BITS,
    BATCH_SLOTS = 2 * 64 * BATCH + MAX_STRIDE, /* an MCU is less than half padding */
    MAX_CHECKPOINTS = 512,
    MIN_SPAN = 1024,      /* bits for each lane; fewer are not worth the joins */
    MAX_SPAN = 64 * 1024, /* about what the checkpoints cover */
};

/* Holds a lane's place in its input and its output. The slot's place in its MCU is the lane's state. */
typedef struct cursor {
    size_t bit, slot;
} cursor;

struct jpeg_lanes {
    /* These three are indexed by state. */
    const huffman *tables[MAX_STRIDE];
    size_t room[MAX_STRIDE];    /* coefficients that an entry may cover */
    size_t to_next[MAX_STRIDE]; /* slots from here to the next block */
    size_t stride;              /* slots for each MCU, padded to a power of two */
    bool has_avx2;
    const uint8_t *data; /* of the segment */
    size_t bits_per_mcu; /* in the last round; 0 before the first */
    cursor cursors[JPEG_LANES];
    size_t checkpoint_count;
    cursor checkpoints[MAX_CHECKPOINTS][JPEG_LANES];
    int16_t slots[JPEG_LANES * LANE_SLOTS + JPEG_SPARE_MCUS * MAX_STRIDE];
};

jpeg_lanes *jpeg_lanes_create(const host *host, const jpeg_block_codes *blocks, size_t count) {
    jpeg_lanes *lanes = host_alloc(host, sizeof *lanes);
    if (!lanes)
        return NULL;
    lanes->has_avx2 = cpu_has_avx2();
    lanes->stride = 64;
    while (lanes->stride < 64 * count)
        lanes->stride *= 2;
    for (size_t i = 0; i < 64 * count; i++) {
        const size_t left = 64 - i % 64;
        lanes->tables[i] = left == 64 ? blocks[i / 64].dc : blocks[i / 64].ac;
        lanes->to_next[i] = i / 64 + 1 < count ? left : lanes->stride - i;
        /* Only step_slowly knows to step over padding after a block's last coefficient. */
        lanes->room[i] = lanes->to_next[i] == left ? left : left - 1;
    }
    return lanes;
}

/* Loads at least 57 bits, from the top. The lowest is set, so that the zeros that are shifted in after it
   count the bits consumed. */
static ALWAYS_INLINE uint64_t load_bits(const jpeg_lanes *lanes, size_t bit) {
    uint64_t bits;
    memcpy(&bits, lanes->data + bit / 8, sizeof bits);
    return __builtin_bswap64(bits) << bit % 8 | 1;
}

/* Decodes one code where a table cannot: it is long or invalid, or the block has no room for the entry.
   Returns the next slot. */
__attribute__((noinline)) static size_t step_slowly(jpeg_lanes *lanes, size_t *bit, size_t slot) {
    const size_t state = slot & (lanes->stride - 1), k = slot % 64;
    huffman_code code = huffman_search(lanes->tables[state], (uint32_t)(load_bits(lanes, *bit) >> 32));
    *bit += code.length ? code.bits : 1;
    if (code.advance == HUFFMAN_END)
        return slot + lanes->to_next[state];
    if (!code.length || k + code.advance > 64) {
        lanes->slots[slot - k] = JPEG_DAMAGED;
        return slot + lanes->to_next[state];
    }
    lanes->slots[slot + code.advance - 1] = code.number;
    return slot + (k + code.advance < 64 ? code.advance : lanes->to_next[state]);
}

/* Decodes one table entry from `bits`, which were loaded at `bit`, and returns the next slot. Its only branch
   is rarely taken. */
static ALWAYS_INLINE size_t step(jpeg_lanes *lanes, size_t state_mask, size_t *bit, uint64_t *bits,
                                 size_t slot) {
    const size_t state = slot & state_mask, window = *bits >> (64 - HUFFMAN_WINDOW);
    const huffman_entry *entry = &lanes->tables[state]->entries[window];
    const size_t last = entry->last;
    const size_t room = lanes->room[state], to_next = lanes->to_next[state], advance = entry->advance;
    if (__builtin_expect(last >= room, 0)) {
        *bit += (size_t)__builtin_ctzll(*bits);
        slot = step_slowly(lanes, bit, slot);
        *bits = load_bits(lanes, *bit);
        return slot;
    }
    const int16_t number = (int16_t)((*bits >> entry->shift) + entry->offset);
    *bits <<= entry->bits;
    memcpy(lanes->slots + slot, entry->numbers, sizeof entry->numbers);
    lanes->slots[slot + last] = number;
    return slot + MIN(advance, to_next);
}

static ALWAYS_INLINE void step_alone(jpeg_lanes *lanes, cursor *at) {
    uint64_t bits = load_bits(lanes, at->bit);
    at->slot = step(lanes, lanes->stride - 1, &at->bit, &bits, at->slot);
    at->bit += (size_t)__builtin_ctzll(bits);
}

/* Takes a batch of steps in every lane. The loops are unrolled so that the lanes' bits and slots stay in
   registers. */
static ALWAYS_INLINE void step_batch(jpeg_lanes *lanes) {
    const size_t state_mask = lanes->stride - 1;
    cursor *at = lanes->cursors;
    uint64_t bits[JPEG_LANES];
    size_t slots[JPEG_LANES];
#pragma GCC unroll 8
    for (size_t i = 0; i < JPEG_LANES; i++)
        slots[i] = at[i].slot;
    for (size_t done = 0; done < BATCH; done += STEPS_PER_LOAD) {
#pragma GCC unroll 8
        for (size_t i = 0; i < JPEG_LANES; i++)
            bits[i] = load_bits(lanes, at[i].bit);
#pragma GCC unroll 4
        for (size_t n = 0; n < STEPS_PER_LOAD; n++)
#pragma GCC unroll 8
            for (size_t i = 0; i < JPEG_LANES; i++)
                slots[i] = step(lanes, state_mask, &at[i].bit, &bits[i], slots[i]);
#pragma GCC unroll 8
        for (size_t i = 0; i < JPEG_LANES; i++)
            at[i].bit += (size_t)__builtin_ctzll(bits[i]);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < JPEG_LANES; i++)
        at[i].slot = slots[i];
}

static bool has_room(size_t lane, cursor at, size_t slots) {
    return at.slot + slots <= (lane + 1) * LANE_SLOTS;
}

/* Returns whether a lane has yet to reach the next one's start, and all can safely take a batch of steps. */
static ALWAYS_INLINE bool needs_batch(const jpeg_lanes *lanes, const jpeg_segment *segment) {
    const cursor *at = lanes->cursors;
    bool is_safe = true, is_needed = false;
    for (size_t i = 0; i < JPEG_LANES; i++) {
        is_safe &= at[i].bit + BATCH_BITS <= segment->bit_count;
        is_safe &= has_room(i, at[i], BATCH_SLOTS + 2 * MAX_STRIDE);
        is_needed |= i > 0 && at[i - 1].bit < lanes->checkpoints[0][i].bit;
    }
    return is_safe && is_needed;
}

/* Steps all lanes together, and leaves checkpoints of where they were. */
static ALWAYS_INLINE void step_together(jpeg_lanes *lanes, const jpeg_segment *segment) {
    for (lanes->checkpoint_count = 0;; step_batch(lanes)) {
        memcpy(lanes->checkpoints[lanes->checkpoint_count++], lanes->cursors, sizeof lanes->cursors);
        if (lanes->checkpoint_count == MAX_CHECKPOINTS || !needs_batch(lanes, segment))
            return;
    }
}

TARGET_AVX2 static void step_together_avx2(jpeg_lanes *lanes, const jpeg_segment *segment) {
    step_together(lanes, segment);
}

/* Steps one lane alone to the next start of an MCU that is at `slot` or later. Returns false if the data ends
   first. */
static bool step_to_mcu(jpeg_lanes *lanes, const jpeg_segment *segment, size_t lane, size_t slot) {
    const size_t state_mask = lanes->stride - 1, stop = (slot + state_mask) & ~state_mask;
    cursor at = lanes->cursors[lane];
    while (at.slot < stop && at.bit <= segment->bit_count)
        step_alone(lanes, &at);
    lanes->cursors[lane] = at;
    return at.bit <= segment->bit_count;
}

/* Steps a lane alone until it meets a checkpoint of lane `next`, and returns that. Returns NULL if it passes
   them all or runs out of room. */
static const cursor *step_to_checkpoint(jpeg_lanes *lanes, size_t lane, size_t next) {
    const size_t state_mask = lanes->stride - 1;
    cursor *at = &lanes->cursors[lane];
    for (size_t i = 0; i < lanes->checkpoint_count; i++) {
        const cursor *checkpoint = &lanes->checkpoints[i][next];
        while (at->bit < checkpoint->bit && has_room(lane, *at, (size_t)2 * MAX_STRIDE))
            step_alone(lanes, at);
        if (at->bit == checkpoint->bit && !((at->slot ^ checkpoint->slot) & state_mask))
            return checkpoint;
    }
    return NULL;
}

/* Takes the whole MCUs that a lane has decoded from slot `first` on. */
static jpeg_run take_run(const jpeg_lanes *lanes, jpeg_segment *segment, size_t lane, size_t first) {
    const cursor at = lanes->cursors[lane];
    size_t end = at.slot - (at.bit > segment->bit_count); /* an MCU that ends past the data is not whole */
    size_t count = MIN((MAX(end, first) - first) / lanes->stride, segment->mcus_left);
    segment->bit = at.bit;
    segment->mcus_left -= count;
    return (jpeg_run){lanes->slots + first, count, lanes->stride};
}

/* Follows the true decoding from each lane to the next that fell into step. Returns the number of runs. */
static size_t join_lanes(jpeg_lanes *lanes, jpeg_segment *segment, jpeg_run *runs) {
    size_t count = 0, lane = 0, first = 0;
    for (size_t next = 1; next < JPEG_LANES; next++) {
        const cursor *met = step_to_checkpoint(lanes, lane, next);
        if (!met)
            continue;
        /* The earlier lane finishes the MCU in which they met, since only it has that MCU's start. */
        if (!step_to_mcu(lanes, segment, lane, lanes->cursors[lane].slot))
            break;
        runs[count++] = take_run(lanes, segment, lane, first);
        lane = next;
        first = (met->slot + lanes->stride - 1) & ~(lanes->stride - 1);
    }
    step_to_mcu(lanes, segment, lane, MAX(lanes->cursors[lane].slot, 1));
    runs[count++] = take_run(lanes, segment, lane, first);
    return count;
}

/* Clears the last round's coefficients, and starts the lanes `span` bits apart. */
static void reset_lanes(jpeg_lanes *lanes, size_t bit, size_t span) {
    for (size_t i = 0; i < JPEG_LANES; i++) {
        size_t first = i * LANE_SLOTS, end = MAX(lanes->cursors[i].slot, first);
        memset(lanes->slots + first, 0, (end - first) * sizeof *lanes->slots);
        lanes->cursors[i] = (cursor){bit + i * span, first};
    }
}

size_t jpeg_lanes_decode(jpeg_lanes *lanes, jpeg_segment *segment, jpeg_run runs[JPEG_LANES]) {
    const jpeg_segment before = *segment;
    if (before.bit >= before.bit_count)
        return 0;
    const size_t bits = before.bit_count - before.bit, share = LANE_SLOTS / 2 / lanes->stride;
    const size_t bits_per_mcu = lanes->bits_per_mcu ? lanes->bits_per_mcu : bits / before.mcus_left;
    const size_t span = MIN(MIN(share * bits_per_mcu, MAX_SPAN), bits / JPEG_LANES);
    lanes->data = before.data;
    reset_lanes(lanes, before.bit, span);
    size_t count = 1;
    if (span < MIN_SPAN) {
        step_to_mcu(lanes, segment, 0, MIN(share, before.mcus_left) * lanes->stride);
        runs[0] = take_run(lanes, segment, 0, 0);
    } else {
        if (lanes->has_avx2)
            step_together_avx2(lanes, segment);
        else
            step_together(lanes, segment);
        count = join_lanes(lanes, segment, runs);
    }
    if (segment->mcus_left == before.mcus_left)
        return 0;
    lanes->bits_per_mcu = (segment->bit - before.bit) / (before.mcus_left - segment->mcus_left);
    return count;
}

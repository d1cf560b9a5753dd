#include "image/jpeg_lanes.h"

#include "core/cpu.h"

#include <string.h>

enum {
    LANES = 4,              /* more lanes would not fit in x86-64's registers */
    ROUND_SLOTS = 64 * 768, /* roughly what a lane fills per round, so that it stays in the cache */
    STEPS_PER_LOAD = 56 / HUFFMAN_ENTRY_BITS,
    BATCH = 8 * STEPS_PER_LOAD,         /* the steps between two checkpoints */
    STEP_BITS = 72 + HUFFMAN_CODE_BITS, /* the most bits that one step consumes, including a restart marker */
    STEP_SLOTS = JPEG_MAX_STRIDE + 128, /* the most slots that one step advances by */
    LAST_SLOTS = 3 * STEP_SLOTS,        /* room for a last step, and for the rest of its MCU */
    BATCH_BITS = BATCH * STEP_BITS,
    BATCH_SLOTS = BATCH * STEP_SLOTS + LAST_SLOTS,
    LANE_SLOTS = (ROUND_SLOTS * 3 / 2 + BATCH_SLOTS) / JPEG_MAX_STRIDE * JPEG_MAX_STRIDE,
    ALL_SLOTS = LANES * LANE_SLOTS + (1 + JPEG_SPARE_MCUS) * JPEG_MAX_STRIDE,
    CACHE_LINE = 64,
    MAX_CHECKPOINTS = 768,
    MIN_SPAN = 1024,       /* with fewer bits per lane, joining the lanes costs more than it saves */
    MAX_SPAN = 128 * 1024, /* roughly the bits that MAX_CHECKPOINTS can cover */
    MAX_DC = 1 << 14,      /* valid files stay far below this */
    DAMAGED = INT16_MIN,   /* an invalid block gets this DC difference, which pushes the DC past MAX_DC */
};

/* Says whether a restart marker came just before an MCU. */
typedef enum restart { NO_RESTART, RESTART, MISPLACED_RESTART } restart;

/* A lane's position in its input and its output. The slot's offset within its MCU is the decoder's state. */
typedef struct cursor {
    size_t bit, slot;
} cursor;

struct jpeg_lanes {
    /* These two are indexed by state_before(). */
    uint8_t room[JPEG_MAX_STRIDE]; /* coefficients left in the block; 0 in padding */
    const huffman_table *tables[JPEG_MAX_STRIDE];

    uint8_t block_masks[JPEG_MAX_STRIDE / 64]; /* for every 64 slots, the size of their block minus one */
    const jpeg_layout *layout;
    jpeg_scan scan;
    bool has_avx2;

    size_t bit;           /* the input position up to which the output is confirmed */
    size_t bits_per_mcu;  /* the average in the last round */
    jpeg_run runs[LANES]; /* each lane's confirmed MCUs that have not been returned yet */
    jpeg_run returned;    /* the run that was returned last */
    size_t mcus_done;     /* the number of MCUs that have been returned */
    int32_t last_dc[3];

    cursor cursors[LANES];
    size_t checkpoint_count;
    cursor checkpoints[MAX_CHECKPOINTS][LANES];
    uint8_t restarts[ALL_SLOTS / 64]; /* a `restart` for each 64 slots */
    int16_t *slots;                   /* points into `storage`, aligned to a cache line */
    int16_t storage[ALL_SLOTS + CACHE_LINE];
};

static size_t state_before(size_t slot) {
    return (slot - 1) % JPEG_MAX_STRIDE;
}

/* Returns a lane's first slot. No lane starts at 0, since step() refers to the slot before. */
static size_t lane_start(size_t lane) {
    return JPEG_MAX_STRIDE + lane * LANE_SLOTS;
}

static size_t next_mcu_start(const jpeg_lanes *lanes, size_t slot) {
    return (slot + lanes->layout->stride - 1) & -lanes->layout->stride;
}

static void add_states(jpeg_lanes *lanes, const jpeg_blocks *blocks, size_t mcu_start) {
    for (size_t i = 0; i < blocks->count * blocks->slots; i++) {
        const size_t slot = mcu_start + blocks->first + i, k = i & (blocks->slots - 1);
        lanes->room[state_before(slot)] = (uint8_t)(k < 64 ? 64 - k : 0);
        lanes->tables[state_before(slot)] = k ? &blocks->tables->ac : &blocks->tables->dc;
        lanes->block_masks[slot / 64] = (uint8_t)(blocks->slots - 1);
    }
}

jpeg_lanes *jpeg_lanes_create(const host *host, const jpeg_layout *layout, jpeg_scan scan) {
    jpeg_lanes *lanes = host_alloc(host, sizeof *lanes);
    if (!lanes)
        return NULL;
    lanes->slots = lanes->storage + -(uintptr_t)lanes->storage % CACHE_LINE / sizeof *lanes->slots;
    lanes->returned.slots = lanes->runs[LANES - 1].slots = lanes->slots;
    lanes->layout = layout;
    lanes->scan = scan;
    lanes->has_avx2 = cpu_has_avx2();
    lanes->bits_per_mcu = scan.bit_count / layout->mcu_count;
    for (size_t start = 0; start < JPEG_MAX_STRIDE; start += layout->stride)
        for (size_t i = 0; i < layout->component_count; i++)
            add_states(lanes, &layout->components[i], start);
    return lanes;
}

/* Loads at least 57 bits, with the next one highest. The lowest bit is set as a sentinel, so the number of
   trailing zeros later gives the number of bits consumed. */
static ALWAYS_INLINE uint64_t load_bits(const jpeg_lanes *lanes, size_t bit) {
    uint64_t bits;
    memcpy(&bits, lanes->scan.data + bit / 8, sizeof bits);
    return bits_swap_bytes(bits) << bit % 8 | 1;
}

/* If a restart marker is next, skips it and moves to the start of an MCU. That also synchronises the lane. */
static void skip_restart(jpeg_lanes *lanes, cursor *at) {
    const size_t ones = 63 - bits_highest(~load_bits(lanes, at->bit) | 1);
    if (!jpeg_scan_is_restart(&lanes->scan, at->bit + ones))
        return;
    const size_t start = next_mcu_start(lanes, at->slot);
    const bool is_in_place = start == at->slot && ones >= JPEG_RESTART_ONES && ones < JPEG_RESTART_ONES + 8;
    if (start != at->slot)
        lanes->slots[at->slot & -(size_t)64] = DAMAGED;
    lanes->restarts[start / 64] = is_in_place ? RESTART : MISPLACED_RESTART;
    *at = (cursor){at->bit + ones + JPEG_RESTART_BITS - JPEG_RESTART_ONES, start};
}

static size_t next_block_start(const jpeg_lanes *lanes, size_t slot) {
    return (slot | lanes->block_masks[slot % JPEG_MAX_STRIDE / 64]) + 1;
}

/* Decodes one code that the table cannot: the code is long or invalid, or the entry would overrun the
   block. */
static cursor decode_one_code(jpeg_lanes *lanes, cursor at) {
    if (!lanes->room[state_before(at.slot)])
        return (cursor){at.bit, next_block_start(lanes, at.slot)};
    if (load_bits(lanes, at.bit) >> 48 == UINT16_MAX)
        skip_restart(lanes, &at);
    const size_t state = state_before(at.slot), room = lanes->room[state];
    const huffman_code code =
        huffman_decode(lanes->tables[state], (uint32_t)(load_bits(lanes, at.bit) >> 32));
    const cursor next_block = {at.bit + MAX(code.bits, 1), next_block_start(lanes, at.slot)};
    if (code.is_end)
        return next_block;
    if (!code.length || code.advance > room) {
        lanes->slots[at.slot & -(size_t)64] = DAMAGED;
        return next_block;
    }
    lanes->slots[at.slot + code.advance - 1] = (int16_t)code.number;
    return code.advance == room ? next_block : (cursor){next_block.bit, at.slot + code.advance};
}

/* Keeps the rare case out of line, so that it does not take registers from step(). */
static NEVER_INLINE size_t step_slowly(jpeg_lanes *lanes, size_t *bit, size_t last) {
    const cursor after = decode_one_code(lanes, (cursor){*bit, last + 1});
    *bit = after.bit;
    return after.slot - 1;
}

/* Decodes one table entry from `bits`, which were loaded at `bit`. It takes and returns the last slot that
   has been written. Its only branch is rarely taken. */
static ALWAYS_INLINE size_t step(jpeg_lanes *lanes, int16_t *slots, size_t *bit, uint64_t *bits, size_t last,
                                 bool dc_only) {
    const size_t state = last % JPEG_MAX_STRIDE, window = *bits >> (64 - HUFFMAN_WINDOW);
    const huffman_table *table = lanes->tables[state];
    const uint8_t advance = table->advances[window];
    if (UNLIKELY(advance > lanes->room[state])) {
        *bit += bits_lowest(*bits);
        last = step_slowly(lanes, bit, last);
        *bits = load_bits(lanes, *bit);
        return last;
    }
    const size_t first = last + 1;
    if (!dc_only)
        memcpy(slots + last + 1, table->numbers[window], sizeof table->numbers[window]);
    last = (last + advance) | table->ends[window];
    slots[dc_only ? first : last] = (int16_t)((*bits >> table->shifts[window]) + table->offsets[window]);
    *bits <<= table->bits[window];
    return last;
}

static ALWAYS_INLINE void step_alone(jpeg_lanes *lanes, cursor *at) {
    uint64_t bits = load_bits(lanes, at->bit);
    at->slot =
        step(lanes, lanes->slots, &at->bit, &bits, at->slot - 1, lanes->layout->detail == JPEG_DC_ONLY) + 1;
    at->bit += bits_lowest(bits);
}

/* Takes a batch of steps in every lane. The loops are unrolled so that the lanes' bits and slots stay in
   registers. */
static ALWAYS_INLINE void step_batch(jpeg_lanes *lanes, bool dc_only) {
    cursor *at = lanes->cursors;
    int16_t *slots = lanes->slots;
    uint64_t bits[LANES];
    size_t lasts[LANES];
    UNROLL(8)
    for (size_t i = 0; i < LANES; i++)
        lasts[i] = at[i].slot - 1;
    for (size_t done = 0; done < BATCH; done += STEPS_PER_LOAD) {
        UNROLL(8)
        for (size_t i = 0; i < LANES; i++)
            bits[i] = load_bits(lanes, at[i].bit);
        UNROLL(4)
        for (size_t n = 0; n < STEPS_PER_LOAD; n++) {
            UNROLL(8)
            for (size_t i = 0; i < LANES; i++)
                lasts[i] = step(lanes, slots, &at[i].bit, &bits[i], lasts[i], dc_only);
        }
        UNROLL(8)
        for (size_t i = 0; i < LANES; i++)
            at[i].bit += bits_lowest(bits[i]);
    }
    UNROLL(8)
    for (size_t i = 0; i < LANES; i++)
        at[i].slot = lasts[i] + 1;
}

static bool has_room(const jpeg_lanes *lanes, size_t lane, size_t slots) {
    return lanes->cursors[lane].slot + slots <= lane_start(lane + 1);
}

/* Returns whether some lane has not yet reached the next lane's start, and all lanes have room for another
   batch. */
static ALWAYS_INLINE bool needs_batch(const jpeg_lanes *lanes) {
    const cursor *at = lanes->cursors;
    bool is_safe = true, is_needed = false;
    for (size_t i = 0; i < LANES; i++) {
        is_safe &= at[i].bit + BATCH_BITS <= lanes->scan.bit_count;
        is_safe &= has_room(lanes, i, BATCH_SLOTS);
        is_needed |= i > 0 && at[i - 1].bit < lanes->checkpoints[0][i].bit;
    }
    return is_safe && is_needed;
}

/* Advances all lanes together, and records their positions as checkpoints. */
static ALWAYS_INLINE void step_together(jpeg_lanes *lanes) {
    for (lanes->checkpoint_count = 0;;) {
        memcpy(lanes->checkpoints[lanes->checkpoint_count++], lanes->cursors, sizeof lanes->cursors);
        if (lanes->checkpoint_count == MAX_CHECKPOINTS || !needs_batch(lanes))
            return;
        if (lanes->layout->detail == JPEG_DC_ONLY)
            step_batch(lanes, true);
        else
            step_batch(lanes, false);
    }
}

static void step_together_portably(jpeg_lanes *lanes) {
    step_together(lanes);
}

TARGET_AVX2 static void step_together_avx2(jpeg_lanes *lanes) {
    step_together(lanes);
}

/* Advances one lane to the first start of an MCU at or after `slot`. Returns false if the data ends first. */
static bool step_to_mcu(jpeg_lanes *lanes, size_t lane, size_t slot) {
    const size_t stop = next_mcu_start(lanes, slot), end = lanes->scan.bit_count;
    cursor at = lanes->cursors[lane];
    while (at.slot < stop && at.bit <= end)
        step_alone(lanes, &at);
    lanes->cursors[lane] = at;
    return at.bit <= end;
}

/* Advances one lane until it coincides with a checkpoint of lane `next`, and returns that checkpoint. Returns
   NULL if it passes all the checkpoints, or runs out of room. */
static const cursor *step_to_checkpoint(jpeg_lanes *lanes, size_t lane, size_t next) {
    cursor *at = &lanes->cursors[lane];
    for (size_t i = 0; i < lanes->checkpoint_count; i++) {
        const cursor *checkpoint = &lanes->checkpoints[i][next];
        while (at->bit < checkpoint->bit && has_room(lanes, lane, LAST_SLOTS))
            step_alone(lanes, at);
        if (at->bit == checkpoint->bit && !((at->slot ^ checkpoint->slot) & (lanes->layout->stride - 1)))
            return checkpoint;
    }
    return NULL;
}

/* Confirms the whole MCUs that a lane has decoded from slot `first` on. */
static void confirm_run(jpeg_lanes *lanes, size_t lane, size_t first) {
    const cursor at = lanes->cursors[lane];
    const size_t end =
        at.slot - (at.bit > lanes->scan.bit_count); /* an MCU that ends past the data is incomplete */
    lanes->bit = at.bit;
    lanes->runs[lane] = (jpeg_run){lanes->slots + first, (MAX(end, first) - first) / lanes->layout->stride};
}

/* Confirms the output of lane 0, and then of each later lane from the point where it synchronised. */
static void join_lanes(jpeg_lanes *lanes) {
    size_t lane = 0, first = lane_start(0);
    for (size_t next = 1; next < LANES; next++) {
        const cursor *met = step_to_checkpoint(lanes, lane, next);
        if (!met)
            continue;
        /* The earlier lane finishes the MCU in which they met, since only it has decoded that MCU's start. */
        if (!step_to_mcu(lanes, lane, lanes->cursors[lane].slot))
            break;
        confirm_run(lanes, lane, first);
        lane = next;
        first = next_mcu_start(lanes, met->slot);
    }
    step_to_mcu(lanes, lane, MAX(lanes->cursors[lane].slot, lane_start(0) + 1));
    confirm_run(lanes, lane, first);
}

/* Zeroes the coefficients that will be read, in the blocks from `first` to `end`. Decoding skips most zero
   coefficients, so it needs zeroed slots. */
static void clear_blocks(const jpeg_lanes *lanes, int16_t *first, const int16_t *end) {
    if (lanes->layout->detail == JPEG_FEW)
        for (; first < end; first += 64)
            memset(first, 0, JPEG_FEW_COEFFICIENTS * sizeof *first);
    else if (lanes->layout->detail == JPEG_ALL && first < end)
        memset(first, 0, (size_t)(end - first) * sizeof *first);
}

static int16_t *run_end(const jpeg_lanes *lanes, jpeg_run run) {
    return run.slots + run.count * lanes->layout->stride;
}

/* Starts the lanes `span` bits apart. */
static void reset_lanes(jpeg_lanes *lanes, size_t span) {
    memset(lanes->restarts, NO_RESTART, sizeof lanes->restarts);
    for (size_t i = 0; i < LANES; i++) {
        lanes->cursors[i] = (cursor){lanes->bit + i * span, lane_start(i)};
        lanes->runs[i] = (jpeg_run){lanes->slots + lane_start(i), 0};
    }
}

/* Decodes the next part of the data into runs, and clears everything else that the lanes wrote. */
static void decode_round(jpeg_lanes *lanes) {
    const size_t stride = lanes->layout->stride, share = ROUND_SLOTS / stride, first_bit = lanes->bit;
    const size_t bits_left = lanes->scan.bit_count - first_bit;
    const size_t span = MIN(MIN(share * lanes->bits_per_mcu, MAX_SPAN), bits_left / LANES);
    reset_lanes(lanes, span);
    if (span < MIN_SPAN) {
        step_to_mcu(lanes, 0,
                    lane_start(0) + MIN(share, lanes->layout->mcu_count - lanes->mcus_done) * stride);
        confirm_run(lanes, 0, lane_start(0));
    } else {
        (lanes->has_avx2 ? step_together_avx2 : step_together_portably)(lanes);
        join_lanes(lanes);
    }
    size_t mcu_count = 0;
    for (size_t i = 0; i < LANES; i++) {
        clear_blocks(lanes, lanes->slots + lane_start(i), lanes->runs[i].slots);
        clear_blocks(lanes, run_end(lanes, lanes->runs[i]),
                     lanes->slots + lanes->cursors[i].slot + HUFFMAN_NUMBERS);
        mcu_count += lanes->runs[i].count;
    }
    lanes->bits_per_mcu = (lanes->bit - first_bit) / MAX(mcu_count, 1);
}

/* Replaces one component's DC differences by their running sum. Returns false if a block is damaged. */
static bool sum_dc(const jpeg_blocks *blocks, size_t stride, jpeg_run run, int32_t *last_dc) {
    uint32_t sum = (uint32_t)*last_dc, all = 0;
    const size_t pitch = blocks->slots, gap = stride - blocks->count * pitch;
    /* The number of evenly spaced blocks. */
    const size_t group = gap ? blocks->count : blocks->count * run.count;
    for (size_t at = blocks->first; at < run.count * stride; at += gap) {
        for (size_t i = 0; i < group; i++, at += pitch) {
            sum += (uint32_t)run.slots[at];
            all |= sum + MAX_DC;
            run.slots[at] = (int16_t)sum;
        }
    }
    *last_dc = (int32_t)sum;
    return all < 2 * MAX_DC;
}

/* Converts a run's DC differences to DC values, starting from zero at each restart marker. Returns false if a
   block is damaged, or if a marker is missing or misplaced. */
static bool finish_run(jpeg_lanes *lanes, jpeg_run run) {
    const jpeg_layout *layout = lanes->layout;
    const size_t interval = layout->restart_interval ? layout->restart_interval : layout->mcu_count;
    bool is_valid = true;
    for (size_t phase = lanes->mcus_done % interval; run.count > 0; phase = 0) {
        const jpeg_run part = {run.slots, MIN(run.count, interval - phase)};
        const uint8_t *restarts = lanes->restarts + (part.slots - lanes->slots) / 64;
        const bool is_restart = phase == 0 && lanes->mcus_done > 0;
        is_valid &= restarts[0] == (is_restart ? RESTART : NO_RESTART);
        for (size_t i = 1; layout->restart_interval && i < part.count; i++)
            is_valid &= restarts[i * layout->stride / 64] == NO_RESTART;
        if (is_restart)
            memset(lanes->last_dc, 0, sizeof lanes->last_dc);
        for (size_t i = 0; i < layout->component_count; i++)
            is_valid &= sum_dc(&layout->components[i], layout->stride, part, &lanes->last_dc[i]);
        lanes->mcus_done += part.count;
        run = (jpeg_run){run_end(lanes, part), run.count - part.count};
    }
    return is_valid;
}

/* Returns the first run that has MCUs left, or else the last. */
static jpeg_run *first_run(jpeg_lanes *lanes) {
    size_t lane = 0;
    while (lane + 1 < LANES && !lanes->runs[lane].count)
        lane++;
    return &lanes->runs[lane];
}

jpeg_run jpeg_lanes_next(jpeg_lanes *lanes) {
    const jpeg_layout *layout = lanes->layout;
    clear_blocks(lanes, lanes->returned.slots, run_end(lanes, lanes->returned));
    if (!first_run(lanes)->count && lanes->bit < lanes->scan.bit_count)
        decode_round(lanes);
    jpeg_run *from = first_run(lanes);
    const size_t most = MIN(JPEG_RUN_SLOTS / layout->stride, layout->mcu_count - lanes->mcus_done);
    const jpeg_run run = lanes->returned = (jpeg_run){from->slots, MIN(from->count, most)};
    *from = (jpeg_run){run_end(lanes, run), from->count - run.count};
    return finish_run(lanes, run) ? run : (jpeg_run){0};
}

#include "image/png_survey.h"

#include "core/status.h"

#include <math.h>
#include <stdbool.h>

enum {
    PIXEL = 4,
    SAMPLE_PIXELS = 4096,
    MIN_PIXELS = 2 * SAMPLE_PIXELS, /* on a smaller image, libdeflate takes little longer than the survey */
    HASH_BITS = 13,
};

/* The thresholds below were measured on renders and on textures. A pixel is "busy" unless it continues a run
   of equal pixels. */
#define MIN_BUSY_SHARE 0.2f /* a fraction of all pixels; flatter images gain from short matches */
#define MIN_REPEATED_SHARE \
    0.45f /* a fraction of busy pixels; below it, the sample is too small to estimate their entropy */

/* Literals code each channel separately, which is wasteful when the channels are correlated, as in a grey
   image. The more long matches an image has, the more of that waste it can afford. */
static const struct {
    float repeated_pairs; /* the row applies if at most this fraction of busy pixels repeat a pair */
    float max_waste;      /* the highest ratio of the bits for separate channels to those for whole pixels */
    png_strategy strategy;
} KINDS[] = {
    {0.15f, 1.97f, PNG_FIND_RUNS},
    {0.7f, 1.85f, PNG_FIND_MATCHES},
    {1, 2.5f, PNG_FIND_MATCHES},
};

/* Holds counts over the sample's busy pixels. */
typedef struct counts {
    uint32_t bytes[256];
    uint16_t pixels[1 << HASH_BITS];      /* by hash */
    uint16_t pairs[1 << HASH_BITS];       /* by hash: extra bits of the hash of the last pair of pixels */
    uint32_t distinct[SAMPLE_PIXELS + 1]; /* the hashes that have a count */
    size_t sampled, busy, distinct_count, repeated_pairs;
} counts;

static uint64_t hash(uint64_t value) {
    return value * UINT64_C(0x9E3779B97F4A7C15); /* 2 ^ 64 over the golden ratio */
}

static uint32_t load_pixel(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static void count_pixels(counts *counts, const uint8_t *at, size_t count) {
    size_t busy = counts->busy, distinct = counts->distinct_count, repeated_pairs = counts->repeated_pairs;
    for (uint32_t i = 0, before = 0, earlier = 0; i < count; i++, at += PIXEL) {
        const uint32_t pixel = load_pixel(at);
        if ((pixel ^ before) | (pixel ^ earlier)) {
            for (size_t channel = 0; channel < PIXEL; channel++)
                counts->bytes[at[channel]]++;
            const uint32_t index = counts->distinct[distinct] = (uint32_t)(hash(pixel) >> (64 - HASH_BITS));
            distinct += !counts->pixels[index]++;
            const uint64_t pair = hash(hash(pixel) + before);
            repeated_pairs += counts->pairs[pair >> (64 - HASH_BITS)] == (uint16_t)(pair >> 32);
            counts->pairs[pair >> (64 - HASH_BITS)] = (uint16_t)(pair >> 32);
            busy++;
        }
        earlier = before;
        before = pixel;
    }
    counts->sampled += count;
    counts->busy = busy;
    counts->distinct_count = distinct;
    counts->repeated_pairs = repeated_pairs;
}

/* Estimates the bits that the busy pixels take in one Huffman code for bytes. Each code has at least one
   bit. */
static float channel_bits(const counts *counts) {
    float bits = 0;
    for (size_t i = 0; i < COUNT_OF(counts->bytes); i++)
        if (counts->bytes[i])
            bits += (float)counts->bytes[i] *
                    MAX(log2f((float)(PIXEL * counts->busy) / (float)counts->bytes[i]), 1);
    return bits;
}

/* Returns the entropy of the busy pixels in bits, with each whole pixel as one symbol. */
static float pixel_bits(const counts *counts) {
    float bits = (float)counts->busy * log2f((float)counts->busy);
    for (size_t i = 0; i < counts->distinct_count; i++) {
        const float count = counts->pixels[counts->distinct[i]];
        if (count > 1)
            bits -= count * log2f(count);
    }
    return bits;
}

png_strategy png_survey(const uint8_t *rows, size_t width, size_t height) {
    if (width * height < MIN_PIXELS)
        return PNG_GENERAL;
    const size_t count = MIN(width, SAMPLE_PIXELS / 16), parts = MIN(SAMPLE_PIXELS / count, height);
    counts counts = {0};
    for (size_t i = 0; i < parts; i++) {
        const size_t x = (width - count) * (i * 7 % parts) / parts, y = (2 * i + 1) * height / (2 * parts);
        count_pixels(&counts, rows + y * (1 + width * PIXEL) + 1 + x * PIXEL, count);
    }
    const float busy = (float)counts.busy, repeated = (float)(counts.busy - counts.distinct_count);
    if (busy < MIN_BUSY_SHARE * (float)counts.sampled)
        return PNG_GENERAL;
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(KINDS) && (float)counts.repeated_pairs > KINDS[kind].repeated_pairs * busy)
        kind++;
    const bool is_wasteful = repeated > MIN_REPEATED_SHARE * busy &&
                             channel_bits(&counts) > KINDS[kind].max_waste * pixel_bits(&counts);
    return is_wasteful ? PNG_GENERAL : KINDS[kind].strategy;
}

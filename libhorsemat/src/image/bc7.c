#include "image/bcn.h"

#include "image/codecs.h"

#include <string.h>

/* A BC7 mode: its number of subsets, and the widths in bits of its fields, in storage order. */
typedef struct mode {
    uint8_t subsets, partition, rotation, selector, color, alpha, endpoint_pbit, shared_pbit, indices[2];
} mode;

static const mode MODES[8] = {
    {3, 4, 0, 0, 4, 0, 1, 0, {3, 0}}, {2, 6, 0, 0, 6, 0, 0, 1, {3, 0}}, {3, 6, 0, 0, 5, 0, 0, 0, {2, 0}},
    {2, 6, 0, 0, 7, 0, 1, 0, {2, 0}}, {1, 0, 2, 1, 5, 6, 0, 0, {2, 3}}, {1, 0, 2, 0, 7, 8, 0, 0, {2, 2}},
    {1, 0, 0, 0, 7, 7, 1, 0, {4, 0}}, {2, 6, 0, 0, 5, 5, 1, 0, {2, 0}},
};

/* For each partition, TWO_SUBSETS and THREE_SUBSETS give the subset of every texel, in one or two bits. The
   ANCHORS tables give the anchor texels other than texel 0, one hex digit each. An anchor's index is one bit
   shorter. */
static const uint16_t TWO_SUBSETS[64] = {
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800, 0xFFE8,
    0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE, 0x088C, 0x3110,
    0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA, 0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696,
    0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720,
    0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22};
static const uint8_t ANCHORS_OF_TWO[64] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                           15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                                           15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                                           6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};
static const uint32_t THREE_SUBSETS[64] = {
    0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
    0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
    0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
    0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
    0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
    0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
    0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
    0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254};
static const uint8_t ANCHORS_OF_THREE[64] = {
    0x3F, 0x38, 0x8F, 0x3F, 0x8F, 0x3F, 0x3F, 0x8F, 0x8F, 0x8F, 0x6F, 0x6F, 0x6F, 0x5F, 0x3F, 0x38,
    0x3F, 0x38, 0x8F, 0x3F, 0x3F, 0x38, 0x6F, 0x8A, 0x35, 0x8F, 0x68, 0x6A, 0x8F, 0x5F, 0xAF, 0x8F,
    0x8F, 0x3F, 0x3F, 0x5A, 0x6A, 0x8A, 0x89, 0xAF, 0x6F, 0x3F, 0x8F, 0x5F, 0x3F, 0x6F, 0x6F, 0x8F,
    0x3F, 0x3F, 0x5F, 0x5F, 0x5F, 0x8F, 0x5F, 0xAF, 0x5F, 0xAF, 0x8F, 0xDF, 0x3F, 0xCF, 0x3F, 0x38};

typedef struct bits {
    uint64_t low, high;
} bits;

static unsigned read_bits(bits *bits, unsigned count) {
    if (count == 0)
        return 0;
    unsigned value = (unsigned)(bits->low & ((1u << count) - 1));
    bits->low = bits->low >> count | bits->high << (64 - count);
    bits->high >>= count;
    return value;
}

/* Reads the two endpoints of each subset, and widens them to 8 bits. */
static void read_endpoints(bits *bits, const mode *mode, unsigned endpoints[6][4]) {
    unsigned count = 2u * mode->subsets, extra = mode->endpoint_pbit + mode->shared_pbit, pbit = 0;
    for (size_t c = 0; c < 4; c++)
        for (size_t i = 0; i < count; i++)
            endpoints[i][c] = read_bits(bits, c < 3 ? mode->color : mode->alpha);
    for (size_t i = 0; i < count; i++) {
        if (mode->endpoint_pbit || i % 2 == 0)
            pbit = read_bits(bits, extra);
        for (size_t c = 0; c < 4; c++) {
            unsigned width = (c < 3 ? mode->color : mode->alpha) + extra;
            unsigned value = (endpoints[i][c] << extra | pbit) << (8 - width);
            endpoints[i][c] = c == 3 && !mode->alpha ? 255 : value | value >> width;
        }
    }
}

/* Reads each texel's weight, in 64ths of the way from one endpoint to the other. */
static void read_weights(bits *bits, unsigned width, unsigned anchors, unsigned weights[16]) {
    unsigned maximum = (1u << width) - 1;
    for (unsigned i = 0; i < 16; i++) {
        bool is_anchor = i == 0 || i == (anchors & 15) || i == anchors >> 4;
        weights[i] = (64 * read_bits(bits, width - is_anchor) + maximum / 2) / maximum;
    }
}

void bc7_decode(const uint8_t *block, uint8_t texels[16][4]) {
    if (block[0] == 0) { /* a reserved mode */
        memset(texels, 0, 16 * sizeof *texels);
        return;
    }
    bits bits = {little_endian(block, 8), little_endian(block + 8, 8)};
    const mode *mode = MODES;
    while (!read_bits(&bits, 1))
        mode++;
    unsigned partition = read_bits(&bits, mode->partition), rotation = read_bits(&bits, mode->rotation);
    unsigned selector = read_bits(&bits, mode->selector), endpoints[6][4] = {{0}}, weights[2][16] = {{0}};
    const uint32_t subsets[] = {0, TWO_SUBSETS[partition], THREE_SUBSETS[partition]};
    const unsigned anchors[] = {0, ANCHORS_OF_TWO[partition], ANCHORS_OF_THREE[partition]};
    unsigned width = mode->subsets - 1u, has_two = mode->indices[1] != 0;
    read_endpoints(&bits, mode, endpoints);
    for (size_t i = 0; i <= has_two; i++)
        read_weights(&bits, mode->indices[i], anchors[width], weights[i]);
    for (size_t i = 0; i < 16; i++) {
        size_t subset = subsets[width] >> (i * width) & ((1u << width) - 1);
        for (unsigned c = 0; c < 4; c++) {
            unsigned weight = weights[has_two && selector != (c == 3)][i], swapped = (rotation + 3) % 4;
            unsigned sum = (64 - weight) * endpoints[2 * subset][c] + weight * endpoints[2 * subset + 1][c];
            texels[i][c == 3 || c == swapped ? 3 + swapped - c : c] = (uint8_t)((sum + 32) >> 6);
        }
    }
}

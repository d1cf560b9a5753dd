#include "image/bcn.h"

#include "image/codecs.h"

#include <string.h>

/* Decodes a colour block. In BC1 only, endpoints in ascending order select three colours and transparent
   black. */
static void decode_colors(const uint8_t *block, bool is_bc1, uint8_t texels[16][4]) {
    const uint64_t endpoints[2] = {little_endian(block, 2), little_endian(block + 2, 2)};
    uint8_t palette[4][4] = {{0, 0, 0, 255}, {0, 0, 0, 255}, {0, 0, 0, 255}, {0, 0, 0, 255}};
    for (size_t i = 0; i < 2; i++) {
        uint64_t red = endpoints[i] >> 11, green = endpoints[i] >> 5 & 63, blue = endpoints[i] & 31;
        palette[i][0] = (uint8_t)(red << 3 | red >> 2);
        palette[i][1] = (uint8_t)(green << 2 | green >> 4);
        palette[i][2] = (uint8_t)(blue << 3 | blue >> 2);
    }
    bool has_four = !is_bc1 || endpoints[0] > endpoints[1];
    for (size_t c = 0; c < 3; c++) {
        int first = palette[0][c], last = palette[1][c];
        palette[2][c] = (uint8_t)(has_four ? (2 * first + last) / 3 : (first + last) / 2);
        palette[3][c] = (uint8_t)(has_four ? (first + 2 * last) / 3 : 0);
    }
    palette[3][3] = has_four ? 255 : 0;
    uint64_t indices = little_endian(block + 4, 4);
    for (size_t i = 0; i < 16; i++, indices >>= 2)
        memcpy(texels[i], palette[indices & 3], 4);
}

static void decode_channel(const uint8_t *block, bool is_signed, size_t channel, uint8_t texels[16][4]) {
    int endpoints[2], full = is_signed ? 254 : 255;
    for (size_t i = 0; i < 2; i++)
        endpoints[i] = is_signed ? (block[i] ^ 0x80) - 1 : block[i];
    int steps = endpoints[0] > endpoints[1] ? 7 : 5;
    uint8_t palette[8] = {[6] = 0, [7] = 255};
    for (int i = 0; i <= steps; i++) {
        int along = i == 1 ? steps : MAX(i - 1, 0);
        int sum = (steps - along) * MAX(endpoints[0], 0) + along * MAX(endpoints[1], 0);
        palette[i] = (uint8_t)((sum * 255 + steps * full / 2) / (steps * full));
    }
    uint64_t indices = little_endian(block + 2, 6);
    for (size_t i = 0; i < 16; i++, indices >>= 3)
        texels[i][channel] = palette[indices & 7];
}

void bc1_decode(const uint8_t *block, uint8_t texels[16][4]) {
    decode_colors(block, true, texels);
}

void bc2_decode(const uint8_t *block, uint8_t texels[16][4]) {
    decode_colors(block + 8, false, texels);
    uint64_t alphas = little_endian(block, 8);
    for (size_t i = 0; i < 16; i++, alphas >>= 4)
        texels[i][3] = (uint8_t)((alphas & 15) * 17);
}

void bc3_decode(const uint8_t *block, uint8_t texels[16][4]) {
    decode_colors(block + 8, false, texels);
    decode_channel(block, false, 3, texels);
}

void bc4_decode(const uint8_t *block, uint8_t texels[16][4]) {
    decode_channel(block, false, 0, texels);
}

void bc4_signed_decode(const uint8_t *block, uint8_t texels[16][4]) {
    decode_channel(block, true, 0, texels);
}

void bc5_decode(const uint8_t *block, uint8_t texels[16][4]) {
    decode_channel(block, false, 0, texels);
    decode_channel(block + 8, false, 1, texels);
}

void bc5_signed_decode(const uint8_t *block, uint8_t texels[16][4]) {
    decode_channel(block, true, 0, texels);
    decode_channel(block + 8, true, 1, texels);
}

/* Decodes block compression, as the Khronos Data Format Specification gives it. A block is 4 x 4 texels, row
   by row. Each decoder writes only the channels that its format has. */
#pragma once

#include <stdint.h>

typedef void block_decoder(const uint8_t *block, uint8_t texels[16][4]);

block_decoder bc1_decode, bc2_decode, bc3_decode, bc4_decode, bc5_decode, bc7_decode;

/* These decode signed blocks, in which -1 becomes 0 and 1 becomes 255. */
block_decoder bc4_signed_decode, bc5_signed_decode;

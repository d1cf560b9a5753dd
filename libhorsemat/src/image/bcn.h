/* Decodes BCn block compression, as defined by the Khronos Data Format Specification. A block is 4 x 4
   texels, in row order. Each decoder writes only the channels that its format has. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The formats that a device may sample without decoding them first. Signed formats are excluded, since a
   device would return values from -1 to 1. */
typedef enum block_format {
    BLOCKS_NONE,
    BLOCKS_BC1_OPAQUE,
    BLOCKS_BC1,
    BLOCKS_BC2,
    BLOCKS_BC3,
    BLOCKS_BC4,
    BLOCKS_BC5,
    BLOCKS_BC7,
    BLOCK_FORMAT_COUNT
} block_format;

/* A set of formats has one bit for each format. This extra bit means that an image's sides must be multiples
   of 4. */
enum { ONLY_WHOLE_BLOCKS = 1 << BLOCK_FORMAT_COUNT };

/* Returns the size of an image in bytes. Partial blocks at its edges count as whole blocks. */
static inline size_t block_format_size(block_format format, size_t width, size_t height) {
    size_t block = format == BLOCKS_BC1_OPAQUE || format == BLOCKS_BC1 || format == BLOCKS_BC4 ? 8 : 16;
    return (width + 3) / 4 * ((height + 3) / 4) * block;
}

typedef void block_decoder(const uint8_t *block, uint8_t texels[16][4]);

block_decoder bc1_decode, bc2_decode, bc3_decode, bc4_decode, bc5_decode, bc7_decode;

/* These decode signed blocks, in which -1 becomes 0 and 1 becomes 255. */
block_decoder bc4_signed_decode, bc5_signed_decode;

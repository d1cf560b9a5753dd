/* Decodes the texel formats that GPUs sample, which DDS and KTX2 files hold, or keeps their blocks for
   a device. A format of two channels gets a blue of 0. */
#pragma once

#include "image/mips.h"
#include "image/sink.h"

typedef struct texel_format {
    uint16_t vulkan[2], dxgi[3]; /* its numbers in those APIs, sRGB and typeless ones too; 0 is none */
    uint8_t channels;            /* that it is decoded to */
    uint8_t size;                /* of a block, or of a texel */
    hm_sample_type type;
    block_decoder *decode; /* for a compressed format; else NULL */
    const char *order;     /* the place of each sample in a decoded texel; '-' is padding */
    block_format blocks;
} texel_format;

typedef struct texel_level {
    const texel_format *format;
    uint32_t width, height;
    bool is_bottom_up;
} texel_level;

/* These find a format by its number in Vulkan or DXGI, and return NULL for one that we do not read. */
const texel_format *texels_find_vulkan(uint32_t number);
const texel_format *texels_find_dxgi(uint32_t number);

uint64_t texels_size(const texel_level *level);

/* Steps to the next mip, unless that is smaller than the sink wants `full` to come out. */
bool texels_next_mip(texel_level *level, const texel_level *full, const sink *sink);

/* Decodes one level into the sink. `data` has texels_size bytes. */
hm_status texels_decode(const texel_level *level, const uint8_t *data, sink *sink);

/* Returns whether the sink takes `level` and the mips after it as they are, since they show what decoding
   would. `stored` counts the file's levels from this one on. */
bool texels_may_keep(const texel_level *level, const texel_level *full, uint32_t stored, const sink *sink);

/* Allocates the sink's kept levels, from `level` down to one texel, for the caller to fill. */
hm_status texels_allocate_kept(const texel_level *level, sink *sink);

/* Decodes one level of compressed mips. */
hm_status texels_decode_kept(const host *host, const mips *mips, uint32_t level, image *out);

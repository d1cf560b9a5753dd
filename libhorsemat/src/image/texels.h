/* Decodes the texel formats that GPUs sample, which DDS and KTX2 files hold. They are decoded on the CPU, so
   every backend shows the same, and a software driver need not sample blocks. A format of two channels gets a
   blue of 0. */
#pragma once

#include "image/bcn.h"
#include "image/sink.h"

typedef struct texel_format {
    uint16_t vulkan[2], dxgi[3]; /* its numbers in those APIs, sRGB and typeless ones too; 0 is none */
    uint8_t channels;            /* that it is decoded to */
    uint8_t size;                /* of a block, or of a texel */
    hm_sample_type type;
    block_decoder *decode; /* for a compressed format; else NULL */
    const char *order;     /* the place of each sample in a decoded texel; '-' is padding */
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

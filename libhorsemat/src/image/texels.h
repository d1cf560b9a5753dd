/* Decodes the GPU texel formats that DDS and KTX2 files hold, or keeps their compressed blocks for a device.
   A two-channel format is decoded with a blue of 0. */
#pragma once

#include "image/mips.h"
#include "image/sink.h"

typedef struct texel_format {
    uint16_t vulkan[2], dxgi[3]; /* its format numbers, with the sRGB and typeless ones; 0 is unused */
    uint8_t channels;            /* the number of channels after decoding */
    uint8_t size;                /* the bytes in a block, or in a texel if it is not compressed */
    hm_sample_type type;
    block_decoder *decode; /* for a compressed format; else NULL */
    const char *order;     /* the output channel of each stored sample, as a digit; '-' is padding */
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

/* Changes `level` to the next smaller mip, and returns true. Returns false if that mip would be smaller than
   the sink's output for `full`. */
bool texels_next_mip(texel_level *level, const texel_level *full, const sink *sink);

/* Decodes one level into the sink. `data` has texels_size bytes. */
hm_status texels_decode(const texel_level *level, const uint8_t *data, sink *sink);

/* Returns whether `level` and its mips can stay compressed: the sink accepts their format, and they would
   look the same as decoded ones. `stored` is the number of levels that the file has, from this one on. */
bool texels_can_stay_compressed(const texel_level *level, const texel_level *full, uint32_t stored,
                                const sink *sink);

/* Allocates the sink's kept levels, from `level` down to one texel, for the caller to fill. */
hm_status texels_allocate_kept(const texel_level *level, sink *sink);

/* Decodes one level of compressed mips. */
hm_status texels_decode_kept(const host *host, const mips *mips, uint32_t level, image *out);

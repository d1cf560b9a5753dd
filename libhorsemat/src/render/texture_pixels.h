/* Converts a material's images to the mip levels and layers of one GPU texture. */
#pragma once

#include "gpu/gpu.h"
#include "image/mips.h"
#include "render/opacity_spec.h"

enum { CUBE_FACES = 6 };

typedef struct texture_spec {
    texture *const *layers; /* a cube map has either six faces or one panorama */
    uint32_t layer_count;
    gpu_texture_kind kind;
    image_request request;
    uint32_t block_formats; /* a bit for each compressed format that may be uploaded as it is */
    bool keeps_pixels;  /* keep the pixels after uploading, so that the texture can be packed into an array */
    bool is_persistent; /* it is likely to be drawn again for as long as its material exists */
    opacity_spec opacity; /* weights the texels, if it is not empty */
    /* Build a coverage texture, which holds the fraction of `opacity` that passes its cutoff. */
    bool is_coverage;
} texture_spec;

/* Caches the last opacity plane, since all of a material's maps use the same one. Start it zeroed, and free
   its plane afterwards. */
typedef struct opacity_memo {
    uint64_t stamp;
    image plane;
} opacity_memo;

/* Returns the number of elements in the `layers` array that the functions below take. */
static inline uint32_t texture_pixels_count(const texture_spec *spec) {
    return spec->kind == GPU_TEXTURE_CUBE ? CUBE_FACES : spec->layer_count;
}

/* Decodes every layer with its mips, and needs no lock. Free each of `layers` even if it fails. */
hm_status texture_pixels_decode(const texture_spec *spec, const char *cache_folder, opacity_memo *memo,
                                mips *layers);
hm_status texture_pixels_fill_magenta(const texture_spec *spec, mips *layers);

/* Holds the statistics of one channel, measured on a mip level of about 8 x 8 texels. */
typedef struct channel_stats {
    float minimum, mean, maximum;
} channel_stats;

/* Measures each channel. If there are no levels, as for a native texture, each channel is assumed to range
   from 0 to 1. */
hm_status texture_pixels_measure(const host *host, const mips *mips, bool srgb, channel_stats stats[4]);

gpu_texture_desc texture_pixels_describe(const mips *first, bool srgb, gpu_texture_kind kind, uint32_t count);
void texture_pixels_write(gpu *gpu, gpu_texture *texture, uint32_t layer, const mips *mips);

/* Turns a material's images into the levels and layers of one texture on a device. */
#pragma once

#include "gpu/gpu.h"
#include "image/mips.h"
#include "render/opacity_spec.h"

enum { CUBE_FACES = 6 };

typedef struct texture_spec {
    texture *const *layers; /* a cube has its faces, or one panorama */
    uint32_t layer_count;
    gpu_texture_kind kind;
    image_request request;
    uint32_t block_formats; /* a bit for each in which the layers may stay compressed */
    bool keeps_pixels;      /* after they are uploaded, so that it can join an array */
    bool is_persistent;     /* it is likely to be drawn again for as long as its material lives */
    opacity_spec opacity;   /* weights the texels, if it is not empty */
    bool is_coverage; /* the texture is the share of `opacity` that passes its cutoff, and not the layer */
} texture_spec;

/* Keeps the last plane of opacity that was made, since a material's maps share it. Start it zeroed, and free
 * its plane. */
typedef struct opacity_memo {
    uint64_t stamp;
    image plane;
} opacity_memo;

/* Returns how many `mips` the functions below take. */
static inline uint32_t texture_pixels_count(const texture_spec *spec) {
    return spec->kind == GPU_TEXTURE_CUBE ? CUBE_FACES : spec->layer_count;
}

/* Decodes every layer with its mips, and needs no lock. Free each of `layers` even if it fails. */
hm_status texture_pixels_decode(const texture_spec *spec, const char *cache_folder, opacity_memo *memo,
                                mips *layers);
hm_status texture_pixels_fill_magenta(const texture_spec *spec, mips *layers);

/* Describes one channel of a texture, over regions of about an eighth of its side. */
typedef struct channel_stats {
    float least, mean, most;
} channel_stats;

/* Measures each channel. With no levels, as for a host's texture, a channel may hold anything from 0 to 1. */
hm_status texture_pixels_measure(const host *host, const mips *mips, bool srgb, channel_stats stats[4]);

gpu_texture_desc texture_pixels_describe(const mips *first, bool srgb, gpu_texture_kind kind, uint32_t count);
void texture_pixels_write(gpu *gpu, gpu_texture *texture, uint32_t layer, const mips *mips);

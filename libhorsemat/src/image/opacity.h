/* Combines a material's opacity maps, at their full size, into one opacity per texel. The result is called a
   plane: an image with one 8-bit channel. */
#pragma once

#include "image/image.h"

/* In a mask's plane, a texel that fails the alpha test has this value if its opacity is above zero, and 0
   otherwise. */
enum { OPACITY_FAINT = 1 };

/* Lists the maps that opacity comes from. */
enum { OPACITY_ALBEDO, OPACITY_MAP, OPACITY_CUTOFF, OPACITY_SOURCES };

/* Says how to read one channel of an image. It has no padding, so that it can be hashed. */
typedef struct channel_options {
    uint32_t channel, invert, srgb, is_nearest;
    uint32_t repeats[2]; /* whether the image tiles horizontally and vertically */
} channel_options;

/* Says how the maps combine. It has no padding, so that it can be hashed. */
typedef struct opacity_rule {
    channel_options sources[OPACITY_SOURCES];
    uint32_t is_mask;
    float factor, cutoff; /* only for a mask: a texel is drawn if factor * alpha * opacity >= cutoff */
} opacity_rule;

/* Creates a plane as large as the largest of the images, which have 1 or 4 channels. An image without pixels
   counts as a constant 1. */
hm_status opacity_combine(const host *host, const opacity_rule *rule, const image images[OPACITY_SOURCES],
                          image *plane);

/* Downscales or upscales a plane to any size. */
hm_status opacity_resize(const host *host, const image *plane, uint32_t width, uint32_t height, image *out);

/* Returns whether an image of 1 or 4 channels has any alpha below 1. */
bool opacity_has_alpha(const image *image);

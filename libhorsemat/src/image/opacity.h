/* Works out how much of each texel a material shows, from its maps at their full size. The result is a plane:
 * an image of one 8-bit channel. */
#pragma once

#include "image/image.h"

/* In a mask's plane, a texel that is cut out has this value if it has any opacity, and otherwise 0. */
enum { OPACITY_FAINT = 1 };

/* Lists the maps that opacity comes from. */
enum { OPACITY_ALBEDO, OPACITY_MAP, OPACITY_CUTOFF, OPACITY_SOURCES };

/* Says how numbers are read from an image. It has no padding, so that it can be hashed. */
typedef struct channel_options {
    uint32_t channel, invert, srgb, is_nearest;
    uint32_t repeats[2]; /* across and down */
} channel_options;

/* Says how the maps combine. It has no padding either. */
typedef struct opacity_rule {
    channel_options sources[OPACITY_SOURCES];
    uint32_t is_mask;
    float factor, cutoff; /* only for a mask: a texel shows if factor * alpha * opacity reaches the cutoff */
} opacity_rule;

/* Makes a plane as large as the largest of the images, which have 1 or 4 channels. One without pixels counts
 * as 1. */
hm_status opacity_combine(const host *host, const opacity_rule *rule, const image images[OPACITY_SOURCES],
                          image *plane);

/* Averages or stretches a plane to any size. */
hm_status opacity_resize(const host *host, const image *plane, uint32_t width, uint32_t height, image *out);

/* Returns whether an image of 1 or 4 channels has an alpha that is under 1 anywhere. */
bool opacity_has_alpha(const image *image);

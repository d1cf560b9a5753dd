/* Defines what the CPU backend must know of an environment's atlas, which render/environment.h makes. */
#pragma once

#include "image/image.h"

/* In place of Smith's shadowing, the GGX lobe is faded by (cosine / (cosine + this))^2. A lookup's horizon is
   seldom the surface's, so it must leave no crease. */
#define PREFILTER_FADE 0.15f

enum { MAX_KEY_LIGHTS = 4 };

/* Describes a glowing disc, in two texels of the atlas. */
typedef struct key_light {
    float direction[3], radius; /* in radians */
    float power[3], padding;    /* radiance times solid angle */
} key_light;

/* Returns the key lights in an atlas that is not uniform. */
static inline key_light *environment_key_lights(const image *atlas) {
    const size_t column = 513, row = 401;
    return (key_light *)((float *)atlas->pixels + 4 * (row * atlas->width + column));
}

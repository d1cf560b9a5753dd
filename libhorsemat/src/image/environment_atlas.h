/* Defines the parts of an environment's atlas that the CPU backend reads. render/environment.h builds the
   atlas. */
#pragma once

#include "image/image.h"

/* The GGX lobe is faded toward the horizon by (cosine / (cosine + PREFILTER_FADE))^2, in place of Smith's
   shadowing term. The lookup's horizon is seldom the surface's, so a hard cut-off would show as a crease. */
#define PREFILTER_FADE 0.15f

enum { MAX_KEY_LIGHTS = 4 };

/* A bright disc that was extracted from the environment. It takes two texels of the atlas. */
typedef struct key_light {
    float direction[3], radius; /* in radians */
    float power[3], padding;    /* radiance times solid angle */
} key_light;

/* Returns the key lights of an atlas. A uniform sky has none. */
static inline key_light *environment_key_lights(const image *atlas) {
    const size_t column = 513, row = 401;
    return (key_light *)((float *)atlas->pixels + 4 * (row * atlas->width + column));
}
